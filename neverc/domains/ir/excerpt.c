// Each instruction is copied to a block of its own in a scratch function, with unknown values for
// those that it takes from its surroundings.

#include "domains/ir/excerpt.h"

#include "domains/ir/builder.h"

static unsigned count_edges(LLVMValueRef from, LLVMValueRef to) {
  unsigned count = 0;
  ir_each_use (use, to) {
    LLVMValueRef user = LLVMGetUser(use);
    count += ir_is_terminator(user) && (!from || ir_block(from) == LLVMGetInstructionParent(user));
  }
  return count;
}

static bool has_one_entry_for_each_edge(LLVMValueRef phi) {
  enum { FEW = 16 };
  LLVMValueRef block = ir_block_value(LLVMGetInstructionParent(phi));
  unsigned count = ir_operand_count(phi);
  if (count > FEW || count != count_edges(NULL, block))
    return false;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef from = engine_ir_key(phi, i);
    if (ir_find_entry(phi, from) != (int)i || count_edges(from, block) != 1)
      return false;
  }
  return true;
}

// The rules that a copy cannot show.
static bool suits_its_surroundings(LLVMValueRef instruction) {
  if (ir_uses_terminator(instruction))
    return false;
  LLVMValueRef previous = LLVMGetPreviousInstruction(instruction);
  if (LLVMIsAPHINode(instruction))
    return (!previous || LLVMIsAPHINode(previous)) && has_one_entry_for_each_edge(instruction);
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  return ir_skip_block_head(next) == next && !ir_is_must_tail(previous);
}

static LLVMBasicBlockRef start_block(LLVMBuilderRef writer, LLVMValueRef scratch) {
  LLVMBasicBlockRef block =
      LLVMAppendBasicBlockInContext(LLVMGetValueContext(scratch), scratch, "");
  LLVMPositionBuilderAtEnd(writer, block);
  return block;
}

static void add_copy(LLVMBuilderRef writer, LLVMValueRef original, LLVMBasicBlockRef elsewhere) {
  LLVMValueRef copy = ir_copy_instruction(original);
  for (unsigned i = 0; i < ir_operand_count(copy); i++) {
    LLVMValueRef operand = LLVMGetOperand(copy, i);
    if (LLVMValueIsBasicBlock(operand))
      LLVMSetOperand(copy, i, ir_block_value(elsewhere));
    else if (ir_function_of(operand))
      LLVMSetOperand(copy, i, LLVMBuildFreeze(writer, LLVMGetPoison(LLVMTypeOf(operand)), ""));
  }
  LLVMInsertIntoBuilder(writer, copy);
  if (!ir_is_terminator(copy))
    LLVMBuildUnreachable(writer);
}

bool ir_excerpt_is_valid(LLVMValueRef function, const GPtrArray *instructions) {
  for (size_t i = 0; i < instructions->len; i++)
    if (!suits_its_surroundings(instructions->pdata[i]))
      return false;
  LLVMValueRef scratch =
      LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
  engine_ir_set_attributes(scratch, engine_ir_attributes(function));
  LLVMBuilderRef writer = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
  start_block(writer, scratch);
  LLVMBuildUnreachable(writer);
  LLVMBasicBlockRef elsewhere = start_block(writer, scratch);
  LLVMBuildUnreachable(writer);
  for (size_t i = 0; i < instructions->len; i++)
    if (!LLVMIsAPHINode(instructions->pdata[i])) {
      start_block(writer, scratch);
      add_copy(writer, instructions->pdata[i], elsewhere);
    }
  g_autofree char *complaint = engine_ir_verify_function(scratch);
  LLVMDisposeBuilder(writer);
  LLVMDeleteFunction(scratch);
  return !complaint;
}
