#include "engine/ir_transplant.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

const char *engine_ir_inlining_obstacle(LLVMValueRef Ref) {
  const CallBase &Call = *unwrap<CallBase>(Ref);
  Function &Callee = *Call.getCalledFunction();
  if (Callee.isInterposable())
    return "the link may choose another definition";
  if (!AttributeFuncs::areInlineCompatible(*Call.getCaller(), Callee))
    return "the two differ in sanitizers or in floating-point modes";
  InlineFunctionInfo Info;
  InlineResult Result = CanInlineCallSite(Call, Info);
  if (Result.isSuccess())
    Result = isInlineViable(Callee);
  return Result.isSuccess() ? nullptr : Result.getFailureReason();
}

LLVMValueRef engine_ir_expand_call(LLVMValueRef Ref) {
  CallBase *Original = unwrap<CallBase>(Ref);
  Function &Caller = *Original->getCaller();
  LLVMContext &Context = Caller.getContext();
  const auto Types = map_to_vector(Original->args(), [](Use &Each) { return Each->getType(); });
  Function *Host = Function::Create(FunctionType::get(Original->getType(), Types, false),
                                    Function::PrivateLinkage, "", Caller.getParent());
  Host->addFnAttrs(AttrBuilder(Context, Caller.getAttributes().getFnAttrs()));
  BasicBlock *End = BasicBlock::Create(Context, "", Host);
  CallBase *Call = CallBase::Create(Original, {}, End);
  Call->copyMetadata(*Original);
  for (Argument &Each : Host->args())
    Call->setArgOperand(Each.getArgNo(), &Each);
  if (auto *Invoke = dyn_cast<InvokeInst>(Call)) {
    Host->setPersonalityFn(Caller.getPersonalityFn());
    Instruction *Pad = Invoke->getLandingPadInst()->clone();
    Invoke->setUnwindDest(BasicBlock::Create(Context, "", Host));
    Pad->insertInto(Invoke->getUnwindDest(), Invoke->getUnwindDest()->end());
    ResumeInst::Create(Pad, Invoke->getUnwindDest());
    Invoke->setNormalDest(End = BasicBlock::Create(Context, "", Host));
  }
  ReturnInst::Create(Context, Call->getType()->isVoidTy() ? nullptr : Call, End);
  InlineFunctionInfo Info;
  Info.UpdateProfile = false;
  InlineFunction(*Call, Info);
  if (!Caller.getSubprogram())
    stripDebugInfo(*Host);
  return wrap(Host);
}

void engine_ir_merge_attributes(LLVMValueRef Caller, LLVMValueRef Callee) {
  AttributeFuncs::mergeAttributesForInlining(*unwrap<Function>(Caller), *unwrap<Function>(Callee));
}

LLVMMetadataRef engine_ir_subprogram_for_part(LLVMValueRef Part, LLVMValueRef Origin) {
  const DISubprogram &Old = *unwrap<Function>(Origin)->getSubprogram();
  DIBuilder Builder(*unwrap<Function>(Part)->getParent(), false, Old.getUnit());
  DISubprogram *New = Builder.createFunction(
      Old.getFile(), unwrap(Part)->getName(), "", Old.getFile(), Old.getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), 0, DINode::FlagArtificial,
      DISubprogram::toSPFlags(true, true, Old.isOptimized()));
  Builder.finalizeSubprogram(New);
  return wrap(New);
}

struct ir_relocator {
  DILocation *Site;
  DenseMap<const MDNode *, MDNode *> Sites, Loops;
};

ir_relocator *engine_ir_relocator_new(LLVMMetadataRef Site) {
  auto *Self = new ir_relocator();
  Self->Site = unwrap<DILocation>(Site);
  return Self;
}

LLVMMetadataRef engine_ir_relocate(ir_relocator *Self, LLVMMetadataRef Ref) {
  MDNode *Node = unwrap<MDNode>(Ref);
  LLVMContext &Context = Node->getContext();
  if (auto *Place = dyn_cast<DILocation>(Node))
    return wrap(DILocation::get(Context, Place->getLine(), Place->getColumn(), Place->getScope(),
                                DebugLoc::appendInlinedAt(Place, Self->Site, Context, Self->Sites),
                                Place->isImplicitCode()));
  MDNode *&Loop = Self->Loops[Node];
  if (!Loop) {
    const unique_value Holder(new UnreachableInst(Context));
    auto &Branch = cast<Instruction>(*Holder);
    Branch.setMetadata(LLVMContext::MD_loop, Node);
    updateLoopMetadataDebugLocations(Branch, [&](Metadata *Each) {
      return isa_and_nonnull<DILocation>(Each) ? unwrap(engine_ir_relocate(Self, wrap(Each)))
                                               : Each;
    });
    Loop = Branch.getMetadata(LLVMContext::MD_loop);
  }
  return wrap(Loop);
}

void engine_ir_relocator_free(ir_relocator *Self) {
  delete Self;
}

LLVMBasicBlockRef engine_ir_record_block(LLVMDbgRecordRef Record) {
  const DbgMarker *Marker = unwrap(Record)->getMarker();
  return Marker->MarkedInstr ? wrap(Marker->MarkedInstr->getParent()) : nullptr;
}

void engine_ir_set_record_location(LLVMDbgRecordRef Record, LLVMMetadataRef Location) {
  unwrap(Record)->setDebugLoc(unwrap<DILocation>(Location));
}

void engine_ir_record_values(LLVMDbgRecordRef Ref, GPtrArray *Values) {
  const auto &Record = *cast<DbgVariableRecord>(unwrap(Ref));
  for (Value *Each : Record.location_ops())
    g_ptr_array_add(Values, wrap(Each));
  if (Record.isDbgAssign() && Record.getAddress())
    g_ptr_array_add(Values, wrap(Record.getAddress()));
}

void engine_ir_unlink_assignment(LLVMDbgRecordRef Ref) {
  auto &Record = *cast<DbgVariableRecord>(unwrap(Ref));
  if (Record.isDbgAssign())
    Record.setAssignId(DIAssignID::getDistinct(Record.getVariable()->getContext()));
}
