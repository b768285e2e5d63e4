// Adding, moving, splitting and cloning blocks.

#include "domains/ir/operands.h"
#include "engine/ir_funclets.h"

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
  while (ir_belongs_to_entry(first))
    first = LLVMGetNextInstruction(first);
  ir_position ahead = {.before = first, .is_ahead_of_records = true};
  for (LLVMValueRef each = first, next; each; each = next) {
    next = LLVMGetNextInstruction(each);
    if (ir_belongs_to_entry(each)) {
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

static LLVMBasicBlockRef split_off_tail(LLVMValueRef first) {
  LLVMBasicBlockRef head = LLVMGetInstructionParent(first);
  LLVMBasicBlockRef tail = ir_insert_block(ir_function_of(first), head, "");
  ir_move_tail(first, tail);
  append_jump(head, tail, first);
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(tail);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
    rename_edge(LLVMGetSuccessor(terminator, i), head, tail);
  return tail;
}

// To a plugin this looks the same: the new block takes the place, name and handles of the old one.
static LLVMBasicBlockRef split_off_head(LLVMValueRef first) {
  LLVMBasicBlockRef tail = LLVMGetInstructionParent(first);
  const char *name = result_string(ir_name(ir_block_value(tail)));
  ir_set_name(ir_block_value(tail), "");
  LLVMBasicBlockRef head =
      ir_insert_block(ir_function_of(first), LLVMGetPreviousBasicBlock(tail), name);
  ir_move_head(first, head);
  ir_replace_uses(ir_block_value(tail), ir_block_value(head), NULL);
  append_jump(head, tail, first);
  return tail;
}

static bool has_much_shorter_head(LLVMValueRef first) {
  enum { MUCH = 100 };
  LLVMValueRef ahead = first;
  for (int i = 0; ahead && i < MUCH; i++)
    ahead = LLVMGetNextInstruction(ahead);
  for (LLVMValueRef behind = first; ahead && behind; behind = LLVMGetPreviousInstruction(behind))
    ahead = LLVMGetNextInstruction(ahead);
  return ahead != NULL;
}

// Splitting a long block from front to back would move all the rest each time. After the first
// split the head can move instead, if only handles and branches know the block.
static bool should_move_head(const ir_builder *builder, LLVMValueRef first) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(first);
  for (const transaction *each = &builder->base; each; each = each->outer) {
    const ir_position *position = &((const ir_builder *)each)->position;
    if (each->type == builder->base.type && position->block == block && !position->before)
      return false;
  }
  if (!g_hash_table_contains(ir_journal_get()->halves, block) || ir_is_entry(block))
    return false;
  ir_each_use (use, ir_block_value(block))
    if (!ir_is_terminator(LLVMGetUser(use)))
      return false;
  return has_much_shorter_head(first);
}

NevercStatus ir_builder_split(ir_builder_ref builder, ir_operand_ref instruction,
                              ir_operand_ref *tail) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction);
  TRY(check_finished("instruction", head));
  if (ir_skip_block_head(instruction) != instruction || LLVMIsACatchSwitchInst(instruction))
    return bad_argument("instruction", "one that need not start its block", "%s",
                        ir_describe(instruction));
  size_t mark = ir_journal_mark();
  if (ir_is_entry(head))
    instruction = hoist_static_allocas(builder, instruction);
  LLVMBasicBlockRef rest = should_move_head(builder, instruction) ? split_off_head(instruction)
                                                                  : split_off_tail(instruction);
  ir_journal_mark_neutral(mark);
  g_hash_table_add(ir_journal_get()->halves, rest);
  *tail = ir_block_value(rest);
  return OK;
}

LLVMBasicBlockRef ir_split_edge(LLVMValueRef terminator, unsigned index) {
  LLVMBasicBlockRef from = LLVMGetInstructionParent(terminator);
  LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, index);
  size_t mark = ir_journal_mark();
  LLVMBasicBlockRef middle = ir_insert_block(ir_function_of(terminator), from, "");
  append_jump(middle, to, terminator);
  ir_set_operand(terminator, ir_successor_operand(terminator, index), ir_block_value(middle));
  rename_edge(to, from, middle);
  ir_journal_mark_neutral(mark);
  return middle;
}

NevercStatus ir_builder_split_edge(ir_builder_ref builder, ir_operand_ref terminator,
                                   uint32_t index, ir_operand_ref *middle) {
  TRY(ir_check_edge(builder, terminator, index));
  if (ir_pad_of(LLVMGetSuccessor(terminator, index)))
    return bad_argument("index", "an ordinary edge", "the one to the landing pad");
  *middle = ir_block_value(ir_split_edge(terminator, index));
  return OK;
}

LLVMValueRef ir_copy_instruction(LLVMValueRef instruction) {
  // The copy may go to another funclet, and gets its own when the callback ends.
  bool names_funclet =
      ir_operand_classify(instruction) == KIND_IR_CALL && engine_ir_funclet_of_call(instruction);
  LLVMValueRef copy = names_funclet ? engine_ir_call_in_funclet(instruction, NULL)
                                    : LLVMInstructionClone(instruction);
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

static LLVMBasicBlockRef copy_block(LLVMBasicBlockRef block, GHashTable *copies) {
  ir_position end = {.block = ir_insert_block(LLVMGetBasicBlockParent(block), block, "")};
  ir_each_instruction (original, block)
    g_hash_table_insert(copies, original, ir_insert_copy(&end, copy_into_block(copies, original)));
  return end.block;
}

LLVMBasicBlockRef ir_copy_block(LLVMBasicBlockRef block) {
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  return copy_block(block, copies);
}

NevercStatus ir_builder_clone_block(ir_builder_ref builder, ir_operand_ref block,
                                    ir_operand_ref *copy) {
  TRY(ir_check_may_edit(builder, "block", block));
  TRY(check_finished("block", ir_block(block)));
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  *copy = ir_block_value(copy_block(ir_block(block), copies));
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(ir_block(*copy));
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    ir_each_phi (phi, LLVMGetSuccessor(terminator, i)) {
      int index = ir_find_entry(phi, block);
      if (index >= 0)
        ir_add_entry(phi, counterpart(copies, LLVMGetOperand(phi, index)), *copy);
    }
  }
  return OK;
}
