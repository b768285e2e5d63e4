#include "driver/wrap.h"
#include "engine/ir_promises.h"

#include "clang/AST/GlobalDecl.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

LLVMValueRef engine_ir_base_object(LLVMValueRef Pointer) {
  // Code that cannot be reached may compute an address from itself.
  constexpr unsigned Steps = 32;
  return wrap(getUnderlyingObject(unwrap(Pointer), Steps));
}

bool engine_ir_accesses_memory(LLVMValueRef I) {
  return unwrap<Instruction>(I)->mayReadOrWriteMemory();
}

bool engine_ir_is_library_function(LLVMValueRef Value) {
  const Function &F = *unwrap<Function>(Value);
  static thread_local std::optional<std::pair<Triple, TargetLibraryInfoImpl>> Library;
  const Triple &Target = F.getParent()->getTargetTriple();
  if (!Library || Library->first != Target)
    Library.emplace(Target, TargetLibraryInfoImpl(Target));
  LibFunc Which = NotLibFunc;
  return Library->second.getLibFunc(F, Which);
}

bool engine_ir_satisfies(LLVMValueRef Subject, LLVMModuleRef M, const char *Text) {
  const Value *V = unwrap(Subject);
  const DataLayout &Layout = unwrap(M)->getDataLayout();
  if (V->getType()->isPointerTy())
    return isKnownNonZero(V, Layout);
  SMDiagnostic Problem;
  const std::unique_ptr<Module> Scratch = parseAssemblyString(
      "declare void @f(i8 " + std::string(Text) + ")", Problem, V->getContext());
  const Function *F = Scratch ? Scratch->getFunction("f") : nullptr;
  const Attribute Range = F ? F->getParamAttribute(0, Attribute::Range) : Attribute();
  return Range.isValid() &&
         Range.getRange().contains(computeConstantRangeIncludingKnownBits(V, false, Layout));
}

void engine_ir_drop_poison_flags(LLVMValueRef I) {
  unwrap<Instruction>(I)->dropPoisonGeneratingFlags();
}

void engine_ir_drop_metadata(LLVMValueRef I, uint64_t Kinds) {
  if (unwrap<Instruction>(I)->hasMetadataOtherThanDebugLoc())
    unwrap<Instruction>(I)->eraseMetadataIf(
        [=](unsigned Kind, MDNode *) { return Kind < 64 && (Kinds >> Kind & 1); });
}

void engine_ir_drop_assumption(LLVMValueRef Call) {
  for (Use &Operand : unwrap<CallBase>(Call)->data_ops())
    Value::dropDroppableUse(Operand);
}

void engine_ir_drop_loop_progress(LLVMValueRef Branch) {
  static constexpr StringLiteral Progress = "llvm.loop.mustprogress";
  Instruction &I = *unwrap<Instruction>(Branch);
  MDNode *Loop = I.getMetadata(LLVMContext::MD_loop);
  if (findOptionMDForLoopID(Loop, Progress))
    I.setMetadata(LLVMContext::MD_loop,
                  makePostTransformationMetadata(I.getContext(), Loop, {Progress}, {}));
}

// Clang does not install the header of the two classes that are pointers to void here.
NEVERC_WRAP(void, GenerateCode,
            "_ZN5clang7CodeGen15CodeGenFunction12GenerateCodeENS_10GlobalDeclEPN4llvm8FunctionERKNS"
            "0_14CGFunctionInfoE",
            void *Generator, clang::GlobalDecl Declaration, Function *F, const void *Signature) {
  const bool WasNounwind = F->doesNotThrow();
  realGenerateCode(Generator, Declaration, F, Signature);
  if (!WasNounwind && !ir_may_infer_nounwind())
    F->removeFnAttr(Attribute::NoUnwind);
}
