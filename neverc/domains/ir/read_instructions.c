// Reading instructions.

#include "domains/ir/values.h"

NevercStatus ir_core_get_opcode(ir_operand_ref instruction, NevercName *opcode) {
  *opcode = engine_ir_opcode_name(engine_ir_opcode(instruction));
  return OK;
}

NevercStatus ir_core_get_block(ir_operand_ref instruction, ir_operand_ref *block) {
  *block = ir_block_value(LLVMGetInstructionParent(instruction));
  return OK;
}

NevercStatus ir_core_get_next(ir_operand_ref instruction, ir_operand_ref *next) {
  *next = LLVMGetNextInstruction(instruction);
  return OK;
}

NevercStatus ir_core_get_previous(ir_operand_ref instruction, ir_operand_ref *previous) {
  *previous = LLVMGetPreviousInstruction(instruction);
  return OK;
}

NevercStatus ir_core_get_predicate(ir_operand_ref instruction, NevercName *predicate) {
  if (LLVMIsAICmpInst(instruction))
    *predicate = engine_ir_predicate_name(LLVMGetICmpPredicate(instruction));
  else if (LLVMIsAFCmpInst(instruction))
    *predicate = engine_ir_predicate_name(LLVMGetFCmpPredicate(instruction));
  else if (LLVMIsAAtomicRMWInst(instruction))
    *predicate = engine_ir_operation_name(engine_ir_operation(instruction));
  return OK;
}

NevercStatus ir_core_get_ordering(ir_operand_ref instruction, NevercName *ordering) {
  if (LLVMIsAAtomicCmpXchgInst(instruction))
    *ordering = engine_ir_ordering_name(LLVMGetCmpXchgSuccessOrdering(instruction));
  else if (LLVMIsAtomic(instruction))
    *ordering = engine_ir_ordering_name(LLVMGetOrdering(instruction));
  return OK;
}

NevercStatus ir_core_get_condition(ir_operand_ref instruction, ir_operand_ref *condition) {
  ir_opcode opcode = engine_ir_opcode(instruction);
  if (opcode == IR_Switch || opcode == IR_Select ||
      (opcode == IR_Br && LLVMIsConditional(instruction)))
    *condition = LLVMGetOperand(instruction, 0);
  return OK;
}

NevercStatus ir_core_get_indices(ir_operand_ref instruction, ir_index_list *indices) {
  if (LLVMIsAShuffleVectorInst(instruction)) {
    for (unsigned i = 0; i < LLVMGetNumMaskElements(instruction); i++)
      list_add(indices, LLVMGetMaskValue(instruction, i));
  } else if (LLVMIsAExtractValueInst(instruction) || LLVMIsAInsertValueInst(instruction)) {
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++)
      list_add(indices, LLVMGetIndices(instruction)[i]);
  }
  return OK;
}

NevercStatus ir_core_is_terminator(ir_operand_ref instruction, bool *terminator) {
  *terminator = ir_is_terminator(instruction);
  return OK;
}

NevercStatus ir_core_is_static_alloca(ir_operand_ref instruction, bool *fixed) {
  *fixed = ir_is_static_alloca(instruction);
  return OK;
}

NevercStatus ir_core_has_side_effects(ir_operand_ref instruction, bool *effects) {
  *effects = engine_ir_has_side_effects(instruction);
  return OK;
}

LLVMValueRef ir_direct_callee(LLVMValueRef instruction) {
  return ir_operand_classify(instruction) == KIND_IR_CALL
             ? LLVMIsAFunction(LLVMGetCalledValue(instruction))
             : NULL;
}

NevercStatus ir_core_get_callee(ir_operand_ref call, ir_operand_ref *callee) {
  *callee = ir_direct_callee(call);
  return OK;
}

NevercStatus ir_core_get_assembly(ir_operand_ref call, ir_operand_ref *assembly) {
  *assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(call));
  return OK;
}

NevercStatus ir_core_get_call_arguments(ir_operand_ref call, ir_value_list *arguments) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    list_add(arguments, LLVMGetOperand(call, i));
  return OK;
}

NevercStatus ir_core_get_assembly_text(ir_operand_ref assembly, const char **text) {
  size_t length;
  const char *template = LLVMGetInlineAsmAsmString(assembly, &length);
  *text = result_text(template, length);
  return OK;
}

NevercStatus ir_core_get_assembly_constraints(ir_operand_ref assembly, const char **constraints) {
  size_t length;
  const char *text = LLVMGetInlineAsmConstraintString(assembly, &length);
  *constraints = result_text(text, length);
  return OK;
}

NevercStatus ir_core_get_incoming(ir_operand_ref phi, ir_incoming_list *incoming) {
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
    list_add(incoming,
             (NevercIRIncoming){seal_ir_operand(LLVMGetIncomingValue(phi, i)),
                                seal_ir_operand(ir_block_value(LLVMGetIncomingBlock(phi, i)))});
  return OK;
}

NevercStatus ir_core_get_cases(ir_operand_ref instruction, ir_case_list *cases) {
  for (unsigned i = 1; i < LLVMGetNumSuccessors(instruction); i++)
    list_add(cases,
             (NevercIRCase){seal_ir_operand(LLVMGetSwitchCaseValue(instruction, i)),
                            seal_ir_operand(ir_block_value(LLVMGetSuccessor(instruction, i)))});
  return OK;
}
