// Numbers without a type. A small integer lives in the handle itself, and any other in a box.

#include "domains/ir/operands.h"

#include <math.h>

enum { TAG_BITS = 2, SMALL_WIDTH = 64 - TAG_BITS };

typedef struct boxed_literal {
  double real;
  // 0 for a real.
  size_t count;
  uint64_t words[];
} boxed_literal;

static ir_operand_ref box(double real, NevercInteger integer) {
  boxed_literal *literal = scope_alloc(sizeof *literal + integer.Count * sizeof(uint64_t));
  *literal = (boxed_literal){real, integer.Count};
  for (size_t i = 0; i < integer.Count; i++)
    literal->words[i] = integer.Words[i];
  return (ir_operand_ref)((uintptr_t)literal | IR_BOXED_LITERAL);
}

static const boxed_literal *unbox(ir_operand_ref literal) {
  return (const boxed_literal *)((uintptr_t)literal - IR_BOXED_LITERAL);
}

// No words for a real.
static NevercInteger integer_of(ir_operand_ref literal, uint64_t *storage) {
  if (!((uintptr_t)literal & IR_SMALL_LITERAL))
    return (NevercInteger){unbox(literal)->words, unbox(literal)->count};
  *storage = (intptr_t)literal >> TAG_BITS;
  return (NevercInteger){storage, 1};
}

// All ones if it is negative, else zero.
static uint64_t sign_word(NevercInteger integer) {
  return (int64_t)integer.Words[integer.Count - 1] >> 63;
}

// The bits that it takes, without the sign.
static size_t magnitude_width(NevercInteger integer) {
  for (size_t i = integer.Count; i--;)
    if (integer.Words[i] != sign_word(integer))
      return 64 * i + g_bit_storage(integer.Words[i] ^ sign_word(integer));
  return 0;
}

ir_operand_ref ir_integer_literal(NevercInteger integer) {
  if (magnitude_width(integer) < SMALL_WIDTH)
    return (ir_operand_ref)(integer.Words[0] << TAG_BITS | IR_SMALL_LITERAL);
  return box(0, integer);
}

NevercStatus ir_builder_integer_literal(NevercInteger integer, ir_operand_ref *literal) {
  *literal = ir_integer_literal(integer);
  return OK;
}

NevercStatus ir_builder_literal(int64_t integer, ir_operand_ref *literal) {
  *literal = ir_integer_literal((NevercInteger){(const uint64_t *)&integer, 1});
  return OK;
}

NevercStatus ir_builder_real_literal(double real, ir_operand_ref *literal) {
  *literal = box(real, (NevercInteger){});
  return OK;
}

LLVMTypeRef ir_literal_type(LLVMContextRef context, ir_operand_ref literal) {
  uint64_t storage;
  NevercInteger integer = integer_of(literal, &storage);
  if (!integer.Count)
    return LLVMDoubleTypeInContext(context);
  return LLVMIntTypeInContext(context, magnitude_width(integer) < 32 ? 32 : 64);
}

// Null where these three cannot represent the number.
static LLVMValueRef integer_constant(NevercInteger integer, LLVMTypeRef type) {
  unsigned width = LLVMGetIntTypeWidth(type), count = (width + 63) / 64;
  if (!integer.Count || magnitude_width(integer) + (sign_word(integer) & 1) > width)
    return NULL;
  uint64_t *words = result_alloc(count * sizeof *words);
  for (size_t i = 0; i < count; i++)
    words[i] = i < integer.Count ? integer.Words[i] : sign_word(integer);
  return LLVMConstIntOfArbitraryPrecision(type, count, words);
}

static LLVMValueRef float_constant(ir_operand_ref literal, NevercInteger integer,
                                   LLVMTypeRef type) {
  if (integer.Count && magnitude_width(integer) > 63)
    return NULL;
  bool is_finite = integer.Count || isfinite(unbox(literal)->real);
  // Through text, since a `double` would round what a wider type can hold.
  LLVMValueRef constant =
      integer.Count ? LLVMConstRealOfString(type, result_printf("%ld", (long)integer.Words[0]))
                    : LLVMConstReal(type, unbox(literal)->real);
  LLVMBool is_rounded;
  return is_finite && isinf(LLVMConstRealGetDouble(constant, &is_rounded)) ? NULL : constant;
}

static LLVMValueRef lane_constant(ir_operand_ref literal, NevercInteger integer, LLVMTypeRef type) {
  if (ir_holds_integers(type))
    return integer_constant(integer, type);
  if (ir_holds_floats(type))
    return float_constant(literal, integer, type);
  bool is_zero = integer.Count && !magnitude_width(integer) && !sign_word(integer);
  return is_zero && ir_holds_pointers(type) ? LLVMConstNull(type) : NULL;
}

static const char *literal_text(ir_operand_ref literal, NevercInteger integer) {
  if (!integer.Count)
    return result_printf("the floating-point number %g", unbox(literal)->real);
  if (magnitude_width(integer) < 64)
    return result_printf("%ld", (long)integer.Words[0]);
  return result_printf("an integer of %zu bits", magnitude_width(integer));
}

NevercStatus ir_literal_constant(const char *argument, ir_operand_ref *literal, LLVMTypeRef type) {
  uint64_t storage;
  NevercInteger integer = integer_of(*literal, &storage);
  LLVMValueRef lane = lane_constant(*literal, integer, ir_lane_type(type));
  if (!lane)
    return bad_argument(argument, result_printf("a value that fits %s", ir_type_text(type)), "%s",
                        literal_text(*literal, integer));
  *literal = ir_is_vector(type) ? ir_track_constant(engine_ir_splat(type, lane)) : lane;
  return OK;
}
