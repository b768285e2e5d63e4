// Making constants and inline assembly.

#include "domains/ir/operands.h"

NevercStatus ir_builder_constant(ir_builder_ref builder, ir_type_ref type, ir_operand_ref value,
                                 ir_operand_ref *constant) {
  TRY(ir_check_open(builder));
  TRY(ir_check_value_type(builder, "type", type));
  if (!ir_is_literal(value) && !LLVMIsAConstant(value))
    return bad_argument("value", "a number", "%s", ir_describe(value));
  *constant = value;
  return ir_take(builder, NULL, "value", constant, type);
}

static NevercStatus check_constant_type(const ir_builder *builder, LLVMTypeRef type) {
  TRY(ir_check_open(builder));
  return ir_is_vector(type) ? ir_check_value_type(builder, "type", type)
                            : ir_check_memory_type(builder, type);
}

NevercStatus ir_builder_zero(ir_builder_ref builder, ir_type_ref type, ir_operand_ref *constant) {
  TRY(check_constant_type(builder, type));
  *constant = LLVMConstNull(type);
  return OK;
}

NevercStatus ir_builder_poison(ir_builder_ref builder, ir_type_ref type, ir_operand_ref *constant) {
  TRY(check_constant_type(builder, type));
  *constant = LLVMGetPoison(type);
  return OK;
}

LLVMValueRef ir_constant_aggregate(LLVMTypeRef type, LLVMValueRef *elements, size_t count) {
  if (ir_is_kind(type, LLVMStructTypeKind))
    return LLVMConstNamedStruct(type, elements, count);
  return ir_is_vector(type) ? LLVMConstVector(elements, count)
                            : LLVMConstArray2(LLVMGetElementType(type), elements, count);
}

NevercStatus ir_builder_aggregate(ir_builder_ref builder, ir_type_ref type,
                                  ir_operand_list elements, ir_operand_ref *constant) {
  TRY(ir_check_open(builder));
  TRY(ir_check_memory_type(builder, type));
  bool is_struct = ir_is_kind(type, LLVMStructTypeKind);
  if (!is_struct && !ir_is_vector(type) && !ir_is_kind(type, LLVMArrayTypeKind))
    return bad_argument("type", "an array, vector or structure", "%s", ir_type_text(type));
  if (elements.count != ir_element_count(type))
    return bad_argument("elements", result_printf("%lu of them", ir_element_count(type)), "%zu",
                        elements.count);
  for (size_t i = 0; i < elements.count; i++)
    TRY(ir_take(builder, NULL, "elements", &elements.items[i], ir_element_type(type, i)));
  *constant = ir_track_constant(ir_constant_aggregate(type, elements.items, elements.count));
  return OK;
}

NevercStatus ir_builder_byte_array(ir_builder_ref builder, NevercBytes data,
                                   ir_operand_ref *constant) {
  TRY(ir_check_open(builder));
  *constant = LLVMConstStringInContext2(builder->context, (const char *)data.Data, data.Size, true);
  return OK;
}

NevercStatus ir_builder_offset_address(ir_builder_ref builder, ir_operand_ref address,
                                       int64_t offset, ir_operand_ref *constant) {
  TRY(ir_check_open(builder));
  TRY(ir_take_pointer(builder, NULL, "address", address));
  LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(builder->context), offset, true);
  *constant =
      ir_track_constant(LLVMConstGEP2(LLVMInt8TypeInContext(builder->context), address, &index, 1));
  return OK;
}

NevercStatus ir_builder_block_address(ir_builder_ref builder, ir_operand_ref block,
                                      ir_operand_ref *constant) {
  TRY(ir_check_may_edit(builder, "block", block));
  if (ir_is_entry(ir_block(block)))
    return bad_argument("block", "one that can be jumped to", "the entry block");
  *constant = ir_track_constant(LLVMBlockAddress(ir_function_of(block), ir_block(block)));
  return OK;
}

NevercStatus ir_builder_assembly(ir_builder_ref builder, ir_type_ref type, const char *text,
                                 const char *constraints, bool side_effects,
                                 ir_operand_ref *assembly) {
  TRY(ir_check_open(builder));
  TRY(ir_check_function_type(builder, type));
  constraints = constraints ? constraints : "";
  g_autofree char *problem = engine_ir_check_constraints(type, constraints);
  if (problem)
    return bad_argument("constraints", result_printf("ones that fit %s", ir_type_text(type)),
                        "'%s' (%s)", constraints, problem);
  *assembly = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                               side_effects, false, LLVMInlineAsmDialectATT, false);
  return OK;
}
