// Reading what constants hold.

#include "domains/ir/types.h"

// Zero-filled arrays take no memory in LLVM, whatever their length.
enum { ELEMENT_LIMIT = 1 << 26 };

static NevercInteger integer_of(LLVMValueRef value, bool is_signed) {
  unsigned width;
  const uint64_t *given = engine_ir_integer(value, &width);
  if (!given)
    return (NevercInteger){};
  size_t count = width / 64 + 1;
  uint64_t *words = result_alloc(count * sizeof *words);
  memcpy(words, given, (width + 63) / 64 * sizeof *words);
  if (is_signed && width > 1 && given[(width - 1) / 64] >> (width - 1) % 64 & 1)
    words[count - 1] |= UINT64_MAX << width % 64;
  return (NevercInteger){words, count};
}

NevercStatus ir_core_get_integer(ir_operand_ref value, NevercInteger *integer) {
  *integer = integer_of(value, true);
  return OK;
}

NevercStatus ir_core_get_unsigned(ir_operand_ref value, NevercInteger *integer) {
  *integer = integer_of(value, false);
  return OK;
}

NevercStatus ir_core_get_real(ir_operand_ref constant, double *real) {
  if (!LLVMIsAConstantFP(constant) || ir_is_vector(LLVMTypeOf(constant)))
    return bad_argument("constant", "a floating-point number", "%s", ir_describe(constant));
  LLVMBool is_rounded;
  *real = LLVMConstRealGetDouble(constant, &is_rounded);
  return OK;
}

static NevercStatus check_length(const char *argument, LLVMTypeRef type) {
  if (ir_element_count(type) > ELEMENT_LIMIT)
    return bad_argument(argument, "at most 2^26 elements", "%s", ir_type_text(type));
  return OK;
}

NevercStatus ir_core_get_bytes(ir_operand_ref value, NevercBytes *data) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (!ir_is_kind(type, LLVMArrayTypeKind) ||
      LLVMGetElementType(type) != LLVMInt8TypeInContext(LLVMGetTypeContext(type)))
    return OK;
  size_t size = ir_element_count(type);
  if (LLVMIsAConstantDataArray(value)) {
    *data = (NevercBytes){(const uint8_t *)LLVMGetAsString(value, &size), size};
  } else if (LLVMIsAConstantAggregateZero(value)) {
    TRY(check_length("value", type));
    *data = (NevercBytes){result_alloc(size + 1), size};
  }
  return OK;
}

NevercStatus ir_core_get_elements(ir_operand_ref constant, ir_value_list *elements) {
  TRY(check_length("constant", LLVMTypeOf(constant)));
  for (unsigned i = 0; i < ir_element_count(LLVMTypeOf(constant)); i++) {
    LLVMValueRef element = LLVMGetAggregateElement(constant, i);
    if (!element)
      return bad_argument("constant", "one with known elements", "%s", ir_describe(constant));
    list_add(elements, element);
  }
  return OK;
}
