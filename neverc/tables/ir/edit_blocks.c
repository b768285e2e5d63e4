// Adding, moving, splitting and cloning blocks.

#include "tables/ir/operands.h"

NevercStatus ir_builder_add_block(ir_builder_ref builder, const char *name, ir_operand_ref after,
                                  ir_operand_ref *block) {
  LLVMValueRef function = after ? ir_function_of(after) : builder->limit;
  if (after)
    TRY(ir_check_may_edit(builder, "after", after));
  else if (function && !LLVMIsDeclaration(function))
    TRY(ir_check_open(builder));
  else
    TRY(ir_check_position(builder, &function));
  *block = ir_block_value(ir_insert_block(function, ir_block(after), name ? name : ""));
  return OK;
}

NevercStatus ir_builder_move_block(ir_builder_ref builder, ir_operand_ref block,
                                   ir_operand_ref after) {
  TRY(ir_check_may_edit(builder, "block", block));
  TRY(ir_take_block(ir_function_of(block), "after", after));
  if (ir_is_entry(ir_block(block)))
    return bad_argument("block", "one that can move", "the entry block");
  if (block != after)
    ir_move_block(ir_block(block), ir_block(after));
  return OK;
}

static NevercStatus check_finished(const char *argument, LLVMBasicBlockRef block) {
  if (!LLVMGetBasicBlockTerminator(block))
    return bad_argument(argument, "a block with a terminator", "one that is still being built");
  return OK;
}

// Tells the phis of `block` that one edge now comes from `to` and no longer from `from`.
static void rename_edge(LLVMBasicBlockRef block, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  ir_each_phi (phi, block) {
    int index = ir_find_entry(phi, ir_block_value(from));
    if (index >= 0)
      ir_set_key(phi, index, ir_block_value(to));
  }
}

// Outside the entry block they would grow the stack each time that they run.
static LLVMValueRef hoist_static_allocas(ir_builder *builder, LLVMValueRef first) {
  while (ir_is_static_alloca(first))
    first = LLVMGetNextInstruction(first);
  ir_position ahead = {.before = first, .is_ahead_of_records = true};
  for (LLVMValueRef each = first, next; each; each = next) {
    next = LLVMGetNextInstruction(each);
    if (ir_is_static_alloca(each)) {
      ir_step_position_past(builder, each);
      ir_move(each, &ahead);
    }
  }
  return first;
}

static void append_jump(LLVMBasicBlockRef block, LLVMBasicBlockRef target, LLVMValueRef neighbour) {
  ir_position end = {.block = block, .location = ir_position_before(neighbour).location};
  ir_insert(&end, LLVMBuildBr(ir_factory(), target));
}

NevercStatus ir_builder_split(ir_builder_ref builder, ir_operand_ref instruction,
                              ir_operand_ref *tail) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction);
  TRY(check_finished("instruction", head));
  if (ir_skip_block_head(instruction) != instruction)
    return bad_argument("instruction", "one that need not start its block", "%s",
                        ir_describe(instruction));
  if (ir_is_entry(head))
    instruction = hoist_static_allocas(builder, instruction);
  LLVMBasicBlockRef rest = ir_insert_block(ir_function_of(instruction), head, "");
  ir_move_tail(instruction, rest);
  append_jump(head, rest, instruction);
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(rest);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
    rename_edge(LLVMGetSuccessor(terminator, i), head, rest);
  *tail = ir_block_value(rest);
  return OK;
}

LLVMBasicBlockRef ir_split_edge(LLVMValueRef terminator, unsigned index) {
  LLVMBasicBlockRef from = LLVMGetInstructionParent(terminator);
  LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, index);
  LLVMBasicBlockRef middle = ir_insert_block(ir_function_of(terminator), from, "");
  append_jump(middle, to, terminator);
  ir_set_operand(terminator, ir_successor_operand(terminator, index), ir_block_value(middle));
  rename_edge(to, from, middle);
  return middle;
}

NevercStatus ir_builder_split_edge(ir_builder_ref builder, ir_operand_ref terminator,
                                   uint32_t index, ir_operand_ref *middle) {
  TRY(ir_check_edge(builder, terminator, index));
  if (LLVMIsAInvokeInst(terminator) && index == 1)
    return bad_argument("index", "an ordinary edge", "the one to the landing pad");
  *middle = ir_block_value(ir_split_edge(terminator, index));
  return OK;
}

LLVMValueRef ir_copy_instruction(LLVMValueRef instruction) {
  LLVMValueRef copy = LLVMInstructionClone(instruction);
  // The debug records that share this ID are not copied.
  engine_ir_set_metadata(copy, IR_MD_DIAssignID, NULL);
  return copy;
}

static LLVMValueRef counterpart(GHashTable *copies, LLVMValueRef value) {
  LLVMValueRef copy = g_hash_table_lookup(copies, value);
  return copy ? copy : value;
}

static LLVMValueRef copy_into_block(GHashTable *copies, LLVMValueRef original) {
  if (LLVMIsAPHINode(original))
    return LLVMBuildPhi(ir_factory(), LLVMTypeOf(original), "");
  LLVMValueRef copy = ir_copy_instruction(original);
  for (unsigned i = 0; i < ir_operand_count(copy); i++)
    LLVMSetOperand(copy, i, counterpart(copies, LLVMGetOperand(copy, i)));
  return copy;
}

NevercStatus ir_builder_clone_block(ir_builder_ref builder, ir_operand_ref block,
                                    ir_operand_ref *copy) {
  TRY(ir_check_may_edit(builder, "block", block));
  TRY(check_finished("block", ir_block(block)));
  ir_position end = {.block = ir_insert_block(ir_function_of(block), ir_block(block), "")};
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  ir_each_instruction (original, ir_block(block))
    g_hash_table_insert(copies, original, ir_insert(&end, copy_into_block(copies, original)));
  *copy = ir_block_value(end.block);
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(end.block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    ir_each_phi (phi, LLVMGetSuccessor(terminator, i)) {
      int index = ir_find_entry(phi, block);
      if (index >= 0)
        ir_add_entry(phi, counterpart(copies, LLVMGetOperand(phi, index)), *copy);
    }
  }
  return OK;
}
