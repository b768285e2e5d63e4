// What the IR domain's handles point to.
#pragma once

#include "domains/ir/pipeline_handles.h"

#include <llvm-c/Types.h>

typedef LLVMModuleRef ir_module_ref;
typedef LLVMTypeRef ir_type_ref;
// Any value; a block is its LLVMBasicBlockAsValue. Where a header says NevercIROperand it may be a
// literal, which is no LLVM object: see operands.h.
typedef LLVMValueRef ir_operand_ref;
typedef struct ir_builder *ir_builder_ref;
