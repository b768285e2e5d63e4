#include "domains/ir/indirect_branches.h"

#include "domains/ir/values.h"

#include <llvm-c/Core.h>

static bool has_indirect_branch(LLVMValueRef function) {
  ir_each_block (block, function)
    if (LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block)))
      return true;
  return false;
}

static void drop_unsigned_promises(LLVMValueRef function) {
  ir_each_block (block, function)
    ir_each_instruction (address, block)
      if (LLVMIsAGetElementPtrInst(address))
        LLVMGEPSetNoWrapFlags(address, LLVMGEPGetNoWrapFlags(address) & ~LLVMGEPFlagNUW);
}

void ir_guard_indirect_branches(LLVMModuleRef module) {
  ir_each_function (function, module)
    if (has_indirect_branch(function))
      drop_unsigned_promises(function);
}
