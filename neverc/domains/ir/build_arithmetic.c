// Instructions that compute a value from others.

#include "domains/ir/operands.h"

static const char *const SIDES[] = {"left", "right"};

static LLVMValueRef emit(const ir_builder *builder, ir_opcode opcode, LLVMValueRef *operands,
                         size_t count, unsigned detail) {
  return ir_emit(builder, engine_ir_create(opcode, NULL, operands, count, detail));
}

static NevercStatus take_sides(ir_builder *builder, bool of_floats, bool may_be_pointers,
                               LLVMValueRef sides[2]) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  LLVMValueRef typed = sides[ir_is_literal(sides[0])];
  if (!ir_is_literal(typed)) {
    LLVMTypeRef type = LLVMTypeOf(typed);
    if (of_floats ? !ir_holds_floats(type)
                  : !ir_holds_integers(type) && !(may_be_pointers && ir_holds_pointers(type)))
      return ir_wrong_type(SIDES[typed != sides[0]],
                           of_floats ? "a floating-point number" : "an integer", typed);
  }
  return ir_take_pair(builder, function, SIDES, sides, NULL);
}

static NevercStatus build_binary(ir_builder *builder, ir_opcode opcode, LLVMValueRef left,
                                 LLVMValueRef right, NevercIRFlags flags, LLVMValueRef *result) {
  bool of_floats = opcode == IR_FAdd || opcode == IR_FSub || opcode == IR_FMul ||
                   opcode == IR_FDiv || opcode == IR_FRem;
  LLVMValueRef sides[] = {left, right};
  TRY(take_sides(builder, of_floats, false, sides));
  *result = engine_ir_create(opcode, NULL, sides, 2, 0);
  TRY(ir_give_flags(*result, flags));
  ir_emit(builder, *result);
  return OK;
}

NevercStatus ir_builder_binary(ir_builder_ref builder, const char *opcode, ir_operand_ref left,
                               ir_operand_ref right, NevercIRFlags flags, ir_operand_ref *result) {
  unsigned number;
  TRY(ir_find_name("binary opcode", opcode, engine_ir_opcode_name, IR_Add, IR_Xor + 1, &number));
  return build_binary(builder, number, left, right, flags, result);
}

#define BINARY_SLOT(name, opcode)                                                                  \
  NevercStatus ir_builder_##name(ir_builder_ref builder, ir_operand_ref left,                      \
                                 ir_operand_ref right, ir_operand_ref *result) {                   \
    return build_binary(builder, opcode, left, right, 0, result);                                  \
  }

BINARY_SLOT(add, IR_Add)
BINARY_SLOT(sub, IR_Sub)
BINARY_SLOT(mul, IR_Mul)
BINARY_SLOT(udiv, IR_UDiv)
BINARY_SLOT(sdiv, IR_SDiv)
BINARY_SLOT(urem, IR_URem)
BINARY_SLOT(srem, IR_SRem)
BINARY_SLOT(shl, IR_Shl)
BINARY_SLOT(lshr, IR_LShr)
BINARY_SLOT(ashr, IR_AShr)
BINARY_SLOT(and, IR_And)
BINARY_SLOT(or, IR_Or)
BINARY_SLOT(xor, IR_Xor)
BINARY_SLOT(fadd, IR_FAdd)
BINARY_SLOT(fsub, IR_FSub)
BINARY_SLOT(fmul, IR_FMul)
BINARY_SLOT(fdiv, IR_FDiv)

static NevercStatus take_value(ir_builder *builder, const char *argument, LLVMValueRef value) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  return ir_take(builder, function, argument, &value, NULL);
}

NevercStatus ir_builder_neg(ir_builder_ref builder, ir_operand_ref value, ir_operand_ref *result) {
  TRY(take_value(builder, "value", value));
  LLVMTypeRef type = LLVMTypeOf(value);
  if (ir_holds_integers(type))
    return build_binary(builder, IR_Sub, LLVMConstNull(type), value, 0, result);
  if (!ir_holds_floats(type))
    return ir_wrong_type("value", "a number", value);
  *result = emit(builder, IR_FNeg, &value, 1, 0);
  return OK;
}

NevercStatus ir_builder_not(ir_builder_ref builder, ir_operand_ref value, ir_operand_ref *result) {
  TRY(take_value(builder, "value", value));
  if (!ir_holds_integers(LLVMTypeOf(value)))
    return ir_wrong_type("value", "an integer", value);
  return build_binary(builder, IR_Xor, value, LLVMConstAllOnes(LLVMTypeOf(value)), 0, result);
}

static NevercStatus build_comparison(ir_builder *builder, ir_opcode opcode, const char *predicate,
                                     LLVMValueRef sides[2], LLVMValueRef *result) {
  bool of_floats = opcode == IR_FCmp;
  unsigned number;
  TRY(ir_find_name("predicate", predicate, engine_ir_predicate_name,
                   of_floats ? LLVMRealPredicateFalse : LLVMIntEQ,
                   (of_floats ? LLVMRealPredicateTrue : LLVMIntSLE) + 1, &number));
  TRY(take_sides(builder, of_floats, true, sides));
  *result = emit(builder, opcode, sides, 2, number);
  return OK;
}

NevercStatus ir_builder_icmp(ir_builder_ref builder, const char *predicate, ir_operand_ref left,
                             ir_operand_ref right, ir_operand_ref *result) {
  return build_comparison(builder, IR_ICmp, predicate, (LLVMValueRef[]){left, right}, result);
}

NevercStatus ir_builder_fcmp(ir_builder_ref builder, const char *predicate, ir_operand_ref left,
                             ir_operand_ref right, ir_operand_ref *result) {
  return build_comparison(builder, IR_FCmp, predicate, (LLVMValueRef[]){left, right}, result);
}

static NevercStatus refuse_cast(const char *how, LLVMValueRef value, LLVMTypeRef type) {
  return bad_argument(
      "type", result_printf("one that %s can make of %s", how, ir_type_text(LLVMTypeOf(value))),
      "%s", ir_type_text(type));
}

static NevercStatus build_cast(const ir_builder *builder, ir_opcode opcode, LLVMValueRef value,
                               LLVMTypeRef type, LLVMValueRef *result) {
  if (!engine_ir_cast_is_valid(opcode, LLVMTypeOf(value), type))
    return refuse_cast(engine_ir_opcode_name(opcode), value, type);
  *result = ir_emit(builder, engine_ir_create(opcode, type, &value, 1, 0));
  if (opcode == IR_PtrToAddr)
    ir_require_verifier(*result);
  return OK;
}

NevercStatus ir_builder_cast(ir_builder_ref builder, const char *opcode, ir_operand_ref value,
                             ir_type_ref type, ir_operand_ref *result) {
  unsigned number;
  TRY(ir_find_name("cast", opcode, engine_ir_opcode_name, IR_Trunc, IR_AddrSpaceCast + 1, &number));
  TRY(take_value(builder, "value", value));
  TRY(ir_check_value_type(builder, "type", type));
  return build_cast(builder, number, value, type, result);
}

static bool converts(LLVMTypeRef from, LLVMTypeRef to) {
  if (!ir_same_shape(from, to))
    return false;
  if (ir_holds_integers(from))
    return ir_holds_integers(to) || ir_holds_floats(to) || ir_holds_pointers(to);
  if (ir_holds_floats(from))
    return ir_holds_integers(to) ||
           (ir_holds_floats(to) && ir_rough_size(from) != ir_rough_size(to));
  return ir_holds_pointers(from) && (ir_holds_integers(to) || ir_holds_pointers(to));
}

NevercStatus ir_builder_convert(ir_builder_ref builder, ir_operand_ref value, ir_type_ref type,
                                bool is_signed, ir_operand_ref *result) {
  TRY(take_value(builder, "value", value));
  TRY(ir_check_value_type(builder, "type", type));
  *result = value;
  if (LLVMTypeOf(value) == type)
    return OK;
  if (!converts(LLVMTypeOf(value), type))
    return refuse_cast("a conversion", value, type);
  return build_cast(builder, engine_ir_conversion(value, type, is_signed), value, type, result);
}

NevercStatus ir_builder_select(ir_builder_ref builder, ir_operand_ref condition,
                               ir_operand_ref if_true, ir_operand_ref if_false, ir_type_ref type,
                               ir_operand_ref *result) {
  LLVMValueRef function, operands[] = {condition, if_true, if_false};
  TRY(ir_check_insertion(builder, &function));
  if (type)
    TRY(ir_check_value_type(builder, "type", type));
  TRY(ir_take_pair(builder, function, (const char *[]){"if_true", "if_false"}, operands + 1, type));
  LLVMTypeRef bit = LLVMInt1TypeInContext(builder->context);
  bool is_by_lane = !ir_is_literal(condition) && ir_lane_type(LLVMTypeOf(condition)) == bit &&
                    ir_same_shape(LLVMTypeOf(condition), LLVMTypeOf(operands[1]));
  TRY(ir_take(builder, function, "condition", operands, is_by_lane ? NULL : bit));
  *result = emit(builder, IR_Select, operands, 3, 0);
  return OK;
}

NevercStatus ir_builder_freeze(ir_builder_ref builder, ir_operand_ref value,
                               ir_operand_ref *result) {
  TRY(take_value(builder, "value", value));
  TRY(ir_check_value_type(builder, "value", LLVMTypeOf(value)));
  *result = ir_emit(builder, LLVMBuildFreeze(ir_factory(), value, ""));
  return OK;
}

// `member` is left alone for a lane that is not constant.
static NevercStatus take_part_index(ir_builder *builder, LLVMValueRef whole, LLVMValueRef *index,
                                    unsigned *member) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_take(builder, function, "whole", &whole, NULL));
  LLVMTypeRef type = LLVMTypeOf(whole);
  TRY(ir_check_value_type(builder, "whole", type));
  if (!ir_element_count(type))
    return ir_wrong_type("whole", "a vector, structure or array", whole);
  TRY(ir_take_index(builder, function, "index", index));
  if (ir_is_vector(type) && !LLVMIsAConstantInt(*index))
    return OK;
  return ir_constant_index("index", *index, ir_element_count(type), member);
}

NevercStatus ir_builder_extract(ir_builder_ref builder, ir_operand_ref whole, ir_operand_ref index,
                                ir_operand_ref *result) {
  unsigned member = 0;
  TRY(take_part_index(builder, whole, &index, &member));
  *result = emit(builder, ir_is_vector(LLVMTypeOf(whole)) ? IR_ExtractElement : IR_ExtractValue,
                 (LLVMValueRef[]){whole, index}, 2, member);
  return OK;
}

NevercStatus ir_builder_insert(ir_builder_ref builder, ir_operand_ref whole, ir_operand_ref index,
                               ir_operand_ref part, ir_operand_ref *result) {
  unsigned member = 0;
  LLVMValueRef function;
  TRY(take_part_index(builder, whole, &index, &member));
  TRY(ir_check_position(builder, &function));
  TRY(ir_take(builder, function, "part", &part, ir_element_type(LLVMTypeOf(whole), member)));
  *result = emit(builder, ir_is_vector(LLVMTypeOf(whole)) ? IR_InsertElement : IR_InsertValue,
                 (LLVMValueRef[]){whole, part, index}, 3, member);
  return OK;
}

NevercStatus ir_builder_shuffle(ir_builder_ref builder, ir_operand_ref left, ir_operand_ref right,
                                ir_index_list mask, ir_operand_ref *result) {
  LLVMValueRef function, operands[3] = {left, right};
  TRY(ir_check_insertion(builder, &function));
  if (!ir_is_kind(LLVMTypeOf(left), LLVMVectorTypeKind))
    return ir_wrong_type("left", "a vector", left);
  TRY(ir_take_pair(builder, function, SIDES, operands, NULL));
  if (!mask.count)
    return bad_argument("mask", "at least one lane", "none");
  LLVMTypeRef lane = LLVMInt32TypeInContext(builder->context);
  ir_value_list lanes = {};
  for (size_t i = 0; i < mask.count; i++) {
    bool is_poison = mask.items[i] == -1;
    TRY(is_poison ? OK
                  : check_index("mask", mask.items[i], 2 * ir_element_count(LLVMTypeOf(left))));
    list_add(&lanes, is_poison ? LLVMGetPoison(lane) : LLVMConstInt(lane, mask.items[i], false));
  }
  operands[2] = LLVMConstVector(lanes.items, lanes.count);
  *result = emit(builder, IR_ShuffleVector, operands, 3, 0);
  return OK;
}
