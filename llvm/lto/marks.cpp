// Marks in bitcode. Each is a reference to an undefined symbol, which fails a link that keeps it.
#include "engine/lto.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

// COFF's linker refuses an undefined symbol before it optimises, unless that is weak. So the
// reference that fails is in assembly, which only the back end reads.
static GlobalValue *markForCOFF(GlobalVariable &Missing) {
  Missing.setLinkage(GlobalValue::ExternalWeakLinkage);
  Module &M = *Missing.getParent();
  FunctionType *Signature = FunctionType::get(Type::getVoidTy(M.getContext()), /*isVarArg=*/false);
  Function *Mark = Function::Create(Signature, GlobalValue::InternalLinkage, "neverc.mark", M);
  Mark->setPrefixData(&Missing);
  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", Mark));
  const std::string Reference = (".long \"" + Missing.getName() + "!\"").str();
  Builder.CreateCall(InlineAsm::get(Signature, Reference, "", /*hasSideEffects=*/true));
  Builder.CreateRetVoid();
  return Mark;
}

void engine_lto_add_mark(LLVMModuleRef Ref, const char *Symbol) {
  Module &M = *unwrap(Ref);
  GlobalVariable *Missing = M.getOrInsertGlobal(Symbol, Type::getInt8Ty(M.getContext()));
  if (M.getTargetTriple().isOSBinFormatCOFF())
    return appendToUsed(M, markForCOFF(*Missing));
  // Hidden, so that the link of a shared library fails on it too.
  Missing->setVisibility(GlobalValue::HiddenVisibility);
  appendToUsed(M, new GlobalVariable(M, Missing->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, Missing, "neverc.mark"));
}

void engine_lto_remove_mark(LLVMModuleRef Ref, const char *Symbol) {
  Module &M = *unwrap(Ref);
  GlobalVariable *Missing = M.getNamedGlobal(Symbol);
  if (!Missing)
    return;
  const SmallPtrSet<User *, 4> Marks(from_range, Missing->users());
  removeFromUsedLists(M, [&](Constant *Used) { return Marks.contains(Used); });
  for (User *Mark : Marks)
    if (auto *Variable = dyn_cast<GlobalObject>(Mark)) {
      Variable->removeDeadConstantUsers();
      if (Variable->use_empty())
        Variable->eraseFromParent();
    }
  if (Missing->use_empty())
    Missing->eraseFromParent();
}
