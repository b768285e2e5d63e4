// Aliasing and known bits.
#include "domains/ir/analysis_cache.h"
#include "domains/ir/values.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

static NevercStatus check_address(const char *argument, LLVMValueRef address,
                                  LLVMValueRef function) {
  if (LLVMGetTypeKind(LLVMTypeOf(address)) != LLVMPointerTypeKind || LLVMIsAInlineAsm(address))
    return bad_argument(argument, "an address", "a value of another type");
  if (ir_function_of(address) && ir_function_of(address) != function)
    return bad_argument(argument, "a constant or a value of this function",
                        "a value of another function");
  return OK;
}

NevercStatus ir_analysis_alias(ir_operand_ref function, ir_operand_ref left, ir_operand_ref right,
                               uint32_t left_size, uint32_t right_size, NevercIRAlias *alias) {
  TRY(check_address("left", left, function));
  TRY(check_address("right", right, function));
  ir_analyses *analyses;
  TRY(ir_analyses_of(function, IR_SOUND_PHIS, &analyses));
  *alias = engine_analyses_alias(analyses, left, left_size, right, right_size);
  return OK;
}

NevercStatus ir_analysis_access(ir_operand_ref instruction, ir_operand_ref address, uint32_t size,
                                NevercIRAccess *access) {
  TRY(check_address("address", address, ir_function_of(instruction)));
  ir_analyses *analyses;
  TRY(ir_analyses_of(ir_function_of(instruction), IR_SOUND_PHIS, &analyses));
  *access = engine_analyses_access(analyses, instruction, address, size);
  return OK;
}

NevercStatus ir_analysis_get_known_bits(ir_operand_ref value, NevercInteger *zeros,
                                        NevercInteger *ones) {
  LLVMValueRef function = ir_function_of(value);
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    type = LLVMGetElementType(type);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (!function || (kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind))
    return bad_argument("value", "an integer or pointer instruction or argument", "another value");
  ir_analyses *analyses;
  TRY(ir_analyses_of(function, IR_SOUND_PHIS, &analyses));

  // One bit more than the width keeps the masks positive.
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  size_t count = (LLVMSizeOfTypeInBits(layout, type) / 64) + 1;
  uint64_t *words = result_alloc(2 * count * sizeof(uint64_t));
  engine_analyses_known_bits(analyses, value, words, words + count);
  *zeros = (NevercInteger){words, count};
  *ones = (NevercInteger){words + count, count};
  return OK;
}
