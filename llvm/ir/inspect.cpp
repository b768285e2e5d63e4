// Reads, parses, prints and verifies IR.

#include "driver/strings.h"
#include "engine/ir_edits.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using neverc::copyString;

ir_opcode engine_ir_opcode(LLVMValueRef V) {
  auto *I = dyn_cast<Instruction>(unwrap(V));
  return I ? ir_opcode(I->getOpcode()) : IR_NO_OPCODE;
}

const char *engine_ir_opcode_name(unsigned Opcode) {
  return Instruction::getOpcodeName(Opcode);
}

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): LLVM returns string literals.
const char *engine_ir_predicate_name(unsigned Predicate) {
  return CmpInst::getPredicateName(CmpInst::Predicate(Predicate)).data();
}

const char *engine_ir_operation_name(unsigned Operation) {
  return AtomicRMWInst::getOperationName(AtomicRMWInst::BinOp(Operation)).data();
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

const char *engine_ir_ordering_name(unsigned Ordering) {
  return toIRString(AtomicOrdering(Ordering));
}

unsigned engine_ir_operation_count() {
  return AtomicRMWInst::LAST_BINOP + 1;
}

unsigned engine_ir_operation(LLVMValueRef I) {
  return unwrap<AtomicRMWInst>(I)->getOperation();
}

unsigned engine_ir_use_index(LLVMUseRef U) {
  return unwrap(U)->getOperandNo();
}

bool engine_ir_is_constant_used(LLVMValueRef C) {
  return unwrap<Constant>(C)->isConstantUsed();
}

bool engine_ir_is_in_metadata(LLVMValueRef V) {
  return unwrap(V)->isUsedByMetadata();
}

bool engine_ir_has_side_effects(LLVMValueRef I) {
  return unwrap<Instruction>(I)->mayHaveSideEffects();
}

const uint64_t *engine_ir_integer(LLVMValueRef V, unsigned *Width) {
  auto *C = dyn_cast<Constant>(unwrap(V));
  auto *Number =
      dyn_cast_or_null<ConstantInt>(C && C->getType()->isVectorTy() ? C->getSplatValue() : C);
  if (!Number)
    return nullptr;
  *Width = Number->getBitWidth();
  return Number->getValue().getRawData();
}

LLVMMetadataRef engine_ir_metadata(LLVMValueRef Holder, unsigned Kind) {
  if (auto *I = dyn_cast<Instruction>(unwrap(Holder)))
    return wrap(I->getMetadata(Kind));
  return wrap(unwrap<GlobalObject>(Holder)->getMetadata(Kind));
}

char *engine_ir_attribute_text(LLVMAttributeRef A) {
  return copyString(unwrap(A).getAsString());
}

bool engine_ir_cast_is_valid(ir_opcode Opcode, LLVMTypeRef From, LLVMTypeRef To) {
  return CastInst::castIsValid(Instruction::CastOps(Opcode), unwrap(From), unwrap(To));
}

ir_opcode engine_ir_conversion(LLVMValueRef V, LLVMTypeRef To, bool IsSigned) {
  return ir_opcode(CastInst::getCastOpcode(unwrap(V), IsSigned, unwrap(To), IsSigned));
}

char *engine_ir_check_constraints(LLVMTypeRef Signature, const char *Constraints) {
  Error Problem = InlineAsm::verify(unwrap<FunctionType>(Signature), Constraints);
  return Problem ? copyString(toString(std::move(Problem))) : nullptr;
}

bool engine_ir_is_target_intrinsic(unsigned ID) {
  return Intrinsic::isTargetIntrinsic(ID);
}

bool engine_ir_intrinsic_overloads(unsigned ID, LLVMTypeRef Signature, GPtrArray *Overloads) {
  SmallVector<Type *> Types;
  if (!Intrinsic::getIntrinsicSignature(ID, unwrap<FunctionType>(Signature), Types))
    return false;
  for (Type *Each : Types)
    g_ptr_array_add(Overloads, wrap(Each));
  return true;
}

LLVMTypeRef engine_ir_parse_type(LLVMModuleRef M, const char *Text, const GPtrArray *Named,
                                 char **Problem) {
  SlotMapping Slots;
  for (void *Each : ArrayRef(Named->pdata, Named->len))
    Slots.NamedTypes[static_cast<Type *>(Each)->getStructName()] = static_cast<Type *>(Each);
  SMDiagnostic Failure;
  Type *Parsed = parseType(Text, Failure, *unwrap(M), &Slots);
  *Problem = Parsed ? nullptr : copyString(Failure.getMessage());
  return wrap(Parsed);
}

LLVMModuleRef engine_ir_parse_module(LLVMContextRef Context, const char *Text, char **Problem) {
  // The parser refuses a context that discards names.
  bool Discards = unwrap(Context)->shouldDiscardValueNames();
  unwrap(Context)->setDiscardValueNames(false);
  SMDiagnostic Failure;
  Module *Parsed = parseAssemblyString(Text, Failure, *unwrap(Context)).release();
  unwrap(Context)->setDiscardValueNames(Discards);
  *Problem = Parsed ? nullptr : copyString(Failure.getMessage());
  return wrap(Parsed);
}

namespace {

// From any function's debug information, its compile unit leads to that of every variable and
// enumeration. Hiding those lists keeps a walk from one function proportional to the function.
class HiddenUnitLists {
public:
  explicit HiddenUnitLists(const Value *Owner) {
    if (auto *F = dyn_cast<Function>(Owner); F && F->getSubprogram())
      Unit = F->getSubprogram()->getUnit();
    else if (auto *Variable = dyn_cast<GlobalVariable>(Owner))
      Unit = unitOf(*Variable);
    exchange();
  }
  ~HiddenUnitLists() { exchange(); }

private:
  static DICompileUnit *unitOf(const GlobalVariable &Variable) {
    auto Units = Variable.getParent()->debug_compile_units();
    return Units.empty() ? nullptr : *Units.begin();
  }

  void exchange() {
    for (unsigned Index = 0; Unit && Index < std::size(Lists); Index++) {
      Metadata *Current = Unit->getOperand(FirstList + Index);
      Unit->replaceOperandWith(FirstList + Index, std::exchange(Lists[Index], Current));
    }
  }

  static constexpr unsigned FirstList = 4;
  DICompileUnit *Unit = nullptr;
  Metadata *Lists[5] = {};
};

char *print(const Value &V, bool AsReference, ModuleSlotTracker *Slots) {
  std::string Text;
  raw_string_ostream Stream(Text);
  if (AsReference)
    Slots ? V.printAsOperand(Stream, false, *Slots) : V.printAsOperand(Stream, false);
  else
    Slots ? V.print(Stream, *Slots) : V.print(Stream);
  return copyString(StringRef(Text).trim());
}

} // namespace

// LLVM's printer walks the whole module on each call, so the owner visits an empty one.
struct ir_printer {
  Value *Owner;
  Module Empty{"", Owner->getContext()};
  ModuleSlotTracker Slots{&Empty, false};
};

ir_printer *engine_ir_printer_new(LLVMValueRef Owner) {
  return new ir_printer{unwrap(Owner)};
}

char *engine_ir_printer_print(ir_printer *Printer, LLVMValueRef V, bool AsReference) {
  HiddenUnitLists Hidden(Printer->Owner);
  LLVMValueRef Owner = wrap(Printer->Owner);
  ir_list_place Home = engine_ir_detach(Owner);
  engine_ir_attach(Owner, {wrap(&Printer->Empty), nullptr, 0});
  if (V != Owner)
    Printer->Slots.incorporateFunction(*unwrap<Function>(Owner));
  char *Text = print(*unwrap(V), AsReference, &Printer->Slots);
  engine_ir_detach(Owner);
  engine_ir_attach(Owner, Home);
  return Text;
}

void engine_ir_printer_free(ir_printer *Printer) {
  delete Printer;
}

char *engine_ir_print(LLVMValueRef V, bool AsReference) {
  return print(*unwrap(V), AsReference, nullptr);
}

char *engine_ir_print_type(LLVMTypeRef T) {
  std::string Text;
  raw_string_ostream Stream(Text);
  unwrap(T)->print(Stream, false, true);
  return copyString(Text);
}

char *engine_ir_verify_function(LLVMValueRef F) {
  HiddenUnitLists Hidden(unwrap(F));
  std::string Text;
  raw_string_ostream Stream(Text);
  return verifyFunction(*unwrap<Function>(F), &Stream) ? copyString(Text) : nullptr;
}

struct ir_dominators {
  DominatorTree Tree;
};

ir_dominators *engine_ir_dominators_new(LLVMValueRef F) {
  return new ir_dominators{DominatorTree(*unwrap<Function>(F))};
}

bool engine_ir_dominators_query(const ir_dominators *Dominators, LLVMBasicBlockRef Upper,
                                LLVMBasicBlockRef Lower) {
  return Dominators->Tree.dominates(unwrap(Upper), unwrap(Lower));
}

void engine_ir_dominators_free(ir_dominators *Dominators) {
  delete Dominators;
}
