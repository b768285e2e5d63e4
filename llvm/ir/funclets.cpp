#include "engine/ir_funclets.h"

#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

bool engine_ir_uses_funclets(LLVMValueRef Ref) {
  const Function &F = *unwrap<Function>(Ref);
  return F.hasPersonalityFn() && isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn()));
}

void engine_ir_each_funclet_block(LLVMValueRef Ref,
                                  void (*Visit)(LLVMBasicBlockRef, LLVMBasicBlockRef, void *),
                                  void *Data) {
  Function &F = *unwrap<Function>(Ref);
  const DenseMap<BasicBlock *, ColorVector> Colors = colorEHFunclets(F);
  for (BasicBlock &Block : F)
    for (BasicBlock *First : Colors.lookup(&Block))
      Visit(wrap(&Block), wrap(First), Data);
}

LLVMValueRef engine_ir_funclet_of_call(LLVMValueRef Call) {
  const auto Bundle = unwrap<CallBase>(Call)->getOperandBundle(LLVMContext::OB_funclet);
  return Bundle ? wrap(Bundle->Inputs.front().get()) : nullptr;
}

LLVMValueRef engine_ir_call_in_funclet(LLVMValueRef Ref, LLVMValueRef Pad) {
  CallBase *Call = unwrap<CallBase>(Ref);
  SmallVector<OperandBundleDef> Bundles;
  Call->getOperandBundlesAsDefs(Bundles);
  erase_if(Bundles, [](const OperandBundleDef &Each) { return Each.getTag() == "funclet"; });
  if (Pad)
    Bundles.emplace_back("funclet", unwrap(Pad));
  CallBase *Copy = CallBase::Create(Call, Bundles);
  Copy->setName("");
  Copy->copyMetadata(*Call);
  return wrap(Copy);
}
