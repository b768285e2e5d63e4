// Terminators and phis, and changing the edges that they describe.

#include "domains/ir/operands.h"

NevercStatus ir_builder_ret(ir_builder_ref builder, ir_operand_ref value, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  LLVMTypeRef type = LLVMGetReturnType(ir_value_type(function));
  if (!value != ir_is_kind(type, LLVMVoidTypeKind))
    return bad_argument("value", ir_type_text(type), value ? "a value" : "none");
  if (value)
    TRY(ir_take(builder, function, "value", &value, type));
  *result =
      ir_emit(builder, value ? LLVMBuildRet(ir_factory(), value) : LLVMBuildRetVoid(ir_factory()));
  return OK;
}

NevercStatus ir_builder_br(ir_builder_ref builder, ir_operand_ref target, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_take_block(function, "target", target));
  *result = ir_emit(builder, LLVMBuildBr(ir_factory(), ir_block(target)));
  return OK;
}

NevercStatus ir_builder_cond_br(ir_builder_ref builder, ir_operand_ref condition,
                                ir_operand_ref if_true, ir_operand_ref if_false,
                                ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_take(builder, function, "condition", &condition, LLVMInt1TypeInContext(builder->context)));
  TRY(ir_take_block(function, "if_true", if_true));
  TRY(ir_take_block(function, "if_false", if_false));
  *result = ir_emit(
      builder, LLVMBuildCondBr(ir_factory(), condition, ir_block(if_true), ir_block(if_false)));
  return OK;
}

static NevercStatus take_case_value(const ir_builder *builder, LLVMValueRef instruction,
                                    const char *argument, ir_operand_ref *value) {
  TRY(ir_take(builder, NULL, argument, value, LLVMTypeOf(LLVMGetOperand(instruction, 0))));
  return LLVMIsAConstantInt(*value) ? OK
                                    : bad_argument(argument, "a number", "%s", ir_describe(*value));
}

// `arguments` names the value and the block, here and for a phi.
static NevercStatus add_case(const ir_builder *builder, LLVMValueRef instruction,
                             const char *const arguments[2], ir_operand_ref value,
                             LLVMValueRef target) {
  TRY(take_case_value(builder, instruction, arguments[0], &value));
  TRY(ir_take_block(ir_function_of(instruction), arguments[1], target));
  ir_add_entry(instruction, target, value);
  return OK;
}

static NevercStatus add_incoming(const ir_builder *builder, LLVMValueRef phi,
                                 const char *const arguments[2], ir_operand_ref value,
                                 LLVMValueRef block) {
  TRY(ir_take(builder, ir_function_of(phi), arguments[0], &value, LLVMTypeOf(phi)));
  TRY(ir_take_block(ir_function_of(phi), arguments[1], block));
  ir_add_entry(phi, value, block);
  return OK;
}

NevercStatus ir_builder_switch(ir_builder_ref builder, ir_operand_ref value,
                               ir_operand_ref otherwise, ir_pair_list cases,
                               ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_take_index(builder, function, "value", &value));
  TRY(ir_take_block(function, "otherwise", otherwise));
  size_t mark = ir_journal_mark();
  *result =
      ir_emit(builder, LLVMBuildSwitch(ir_factory(), value, ir_block(otherwise), cases.count));
  for (size_t i = 0; i < cases.count; i++)
    TRY(ir_journal_keep_if(mark, add_case(builder, *result, (const char *[]){"cases", "cases"},
                                          unseal_ir_operand(cases.items[i].Value),
                                          unseal_ir_operand(cases.items[i].Block))));
  return OK;
}

NevercStatus ir_builder_add_case(ir_builder_ref builder, ir_operand_ref instruction,
                                 ir_operand_ref value, ir_operand_ref target) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  return add_case(builder, instruction, (const char *[]){"value", "target"}, value, target);
}

void ir_forget_edge(LLVMBasicBlockRef predecessor, LLVMBasicBlockRef block) {
  ir_each_phi (phi, block) {
    int index = ir_find_entry(phi, ir_block_value(predecessor));
    if (index >= 0)
      ir_remove_entry(phi, index);
  }
}

NevercStatus ir_builder_remove_case(ir_builder_ref builder, ir_operand_ref instruction,
                                    ir_operand_ref value) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  TRY(take_case_value(builder, instruction, "value", &value));
  int index = ir_find_entry(instruction, value);
  if (index < 0)
    return bad_argument("value", "one of the cases", "%s", ir_describe(value));
  ir_forget_edge(LLVMGetInstructionParent(instruction),
                 ir_block(LLVMGetOperand(instruction, index)));
  ir_remove_entry(instruction, index);
  return OK;
}

NevercStatus ir_builder_indirect_br(ir_builder_ref builder, ir_operand_ref address,
                                    ir_block_list targets, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_take_pointer(builder, function, "address", address));
  for (size_t i = 0; i < targets.count; i++)
    TRY(ir_take_block(function, "targets", targets.items[i]));
  LLVMValueRef jump = LLVMBuildIndirectBr(ir_factory(), address, targets.count);
  for (size_t i = 0; i < targets.count; i++)
    LLVMAddDestination(jump, ir_block(targets.items[i]));
  *result = ir_emit(builder, jump);
  return OK;
}

NevercStatus ir_builder_unreachable(ir_builder_ref builder, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  *result = ir_emit(builder, LLVMBuildUnreachable(ir_factory()));
  return OK;
}

NevercStatus ir_builder_phi(ir_builder_ref builder, ir_type_ref type, ir_pair_list incoming,
                            ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_position(builder, &function));
  TRY(ir_check_value_type(builder, "type", type));
  size_t mark = ir_journal_mark();
  ir_position head = ir_position_for_phi(ir_position_block(&builder->position));
  *result = ir_insert(&head, LLVMBuildPhi(ir_factory(), type, ""));
  for (size_t i = 0; i < incoming.count; i++)
    TRY(ir_journal_keep_if(mark,
                           add_incoming(builder, *result, (const char *[]){"incoming", "incoming"},
                                        unseal_ir_operand(incoming.items[i].Value),
                                        unseal_ir_operand(incoming.items[i].Block))));
  return OK;
}

NevercStatus ir_builder_add_incoming(ir_builder_ref builder, ir_operand_ref phi,
                                     ir_operand_ref value, ir_operand_ref block) {
  TRY(ir_check_may_edit(builder, "phi", phi));
  return add_incoming(builder, phi, (const char *[]){"value", "block"}, value, block);
}

NevercStatus ir_builder_remove_incoming(ir_builder_ref builder, ir_operand_ref phi,
                                        ir_operand_ref block) {
  TRY(ir_check_may_edit(builder, "phi", phi));
  int index = ir_find_entry(phi, block);
  if (index < 0)
    return bad_argument("block", "one that the phi has a value for", "%s", ir_describe(block));
  ir_remove_entry(phi, index);
  return OK;
}

unsigned ir_successor_operand(LLVMValueRef terminator, unsigned index) {
  unsigned count = ir_operand_count(terminator);
  if (LLVMIsABranchInst(terminator))
    return count - 1 - index;
  bool has_callee = ir_operand_classify(terminator) == KIND_IR_CALL;
  return count - has_callee - LLVMGetNumSuccessors(terminator) + index;
}

NevercStatus ir_check_edge(const ir_builder *builder, LLVMValueRef terminator, unsigned index) {
  TRY(ir_check_may_edit(builder, "terminator", terminator));
  if (!ir_is_terminator(terminator))
    return bad_argument("terminator", "one that ends a block", "%s", ir_describe(terminator));
  if (LLVMIsAIndirectBrInst(terminator))
    return bad_argument("terminator", "one that names where it goes",
                        "an indirectbr, which would still jump to the old address");
  return check_index("index", index, LLVMGetNumSuccessors(terminator));
}

NevercStatus ir_builder_set_successor(ir_builder_ref builder, ir_operand_ref terminator,
                                      uint32_t index, ir_operand_ref target) {
  TRY(ir_check_edge(builder, terminator, index));
  TRY(ir_take_block(ir_function_of(terminator), "target", target));
  LLVMBasicBlockRef old = LLVMGetSuccessor(terminator, index);
  if (old != ir_block(target)) {
    ir_forget_edge(LLVMGetInstructionParent(terminator), old);
    ir_set_operand(terminator, ir_successor_operand(terminator, index), target);
  }
  return OK;
}
