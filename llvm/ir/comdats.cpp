#include "engine/ir_comdats.h"

#include "llvm/IR/Comdat.h"
#include "llvm/IR/GlobalObject.h"
#include "llvm/IR/Module.h"

void engine_ir_comdat_members(LLVMComdatRef Group, GPtrArray *Members) {
  for (llvm::GlobalObject *Member : llvm::unwrap(Group)->getUsers())
    g_ptr_array_add(Members, llvm::wrap(Member));
}

// The keys of a StringMap end in a NUL.
const char *engine_ir_comdat_name(LLVMComdatRef Group) {
  return llvm::unwrap(Group)->getName().data();
}

void engine_ir_erase_comdat(LLVMModuleRef M, LLVMComdatRef Group) {
  llvm::unwrap(M)->getComdatSymbolTable().erase(llvm::unwrap(Group)->getName());
}
