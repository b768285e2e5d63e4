#include "engine/ir_comdats.h"

#include "llvm/IR/Comdat.h"
#include "llvm/IR/GlobalObject.h"

void engine_ir_comdat_members(LLVMComdatRef Group, GPtrArray *Members) {
  for (llvm::GlobalObject *Member : llvm::unwrap(Group)->getUsers())
    g_ptr_array_add(Members, llvm::wrap(Member));
}
