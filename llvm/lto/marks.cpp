// Marks in bitcode. Each is a reference to an undefined symbol, which fails a link that keeps it.
#include "engine/lto.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

void engine_lto_add_mark(LLVMModuleRef Ref, const char *Symbol) {
  Module &M = *unwrap(Ref);
  GlobalVariable *Missing = M.getOrInsertGlobal(Symbol, Type::getInt8Ty(M.getContext()));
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
    if (auto *Variable = dyn_cast<GlobalVariable>(Mark)) {
      Variable->removeDeadConstantUsers();
      if (Variable->use_empty())
        Variable->eraseFromParent();
    }
  if (Missing->use_empty())
    Missing->eraseFromParent();
}
