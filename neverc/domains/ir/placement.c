// The steps that add, move and erase. Nothing is freed here: see journal.h.

#include "domains/ir/order.h"
#include "domains/ir/steps.h"

#include <llvm-c/DebugInfo.h>

bool ir_is_must_tail(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) &&
         LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

bool ir_has_special_rules(LLVMValueRef instruction) {
  if (ir_is_must_tail(LLVMGetPreviousInstruction(instruction)))
    return true;
  if (ir_operand_classify(instruction) != KIND_IR_CALL)
    return LLVMIsALandingPadInst(instruction) || LLVMIsAFuncletPadInst(instruction) ||
           LLVMIsAtomic(instruction);
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  return ir_is_must_tail(instruction) || LLVMIsAInlineAsm(callee) ||
         (LLVMIsAFunction(callee) && LLVMGetIntrinsicID(callee));
}

// Calls `visit` on the value and on all that is inside it.
static void visit_parts(LLVMValueRef value, void (*visit)(LLVMValueRef part)) {
  visit(value);
  if (LLVMValueIsBasicBlock(value)) {
    ir_each_instruction (instruction, ir_block(value))
      visit(instruction);
  } else if (LLVMIsAFunction(value)) {
    for (unsigned i = 0; i < LLVMCountParams(value); i++)
      visit(LLVMGetParam(value, i));
    ir_each_block (block, value)
      visit_parts(ir_block_value(block), visit);
  }
}

static void expire(LLVMValueRef value) {
  scope_erase(value);
}

static void revive(LLVMValueRef value) {
  scope_revive(value);
}

static void bury(LLVMValueRef value) {
  visit_parts(value, expire);
  g_hash_table_add(ir_journal_get()->dead, value);
}

static void clear_operands(LLVMValueRef value) {
  for (unsigned i = 0; i < ir_operand_count(value); i++)
    LLVMSetOperand(value, i, NULL);
}

static void undo_creation(const ir_edit *edit) {
  visit_parts(edit->value, clear_operands);
  engine_ir_detach(edit->value);
  bury(edit->value);
}

static void attach(LLVMValueRef value, ir_list_place place) {
  engine_ir_attach(value, place);
  ir_forget_rank(value);
}

static unsigned placement_bits(LLVMValueRef value) {
  if (LLVMIsAFunction(value))
    return IR_CHANGED_MODULE | (LLVMIsDeclaration(value) ? 0 : IR_CHANGED_CONTROL_FLOW);
  if (LLVMValueIsBasicBlock(value) || ir_is_terminator(value))
    return IR_CHANGED_INSTRUCTIONS | IR_CHANGED_CONTROL_FLOW;
  return ir_change_of(value);
}

bool ir_uses_terminator(LLVMValueRef instruction) {
  for (unsigned i = 0; i < ir_operand_count(instruction); i++)
    if (ir_is_terminator(LLVMGetOperand(instruction, i)))
      return true;
  return false;
}

static unsigned arrival_bits(LLVMValueRef instruction) {
  bool is_delicate = LLVMIsAPHINode(instruction) || ir_has_special_rules(instruction) ||
                     ir_uses_terminator(instruction);
  return placement_bits(instruction) | IR_CHECK_PLACE | (is_delicate ? IR_CHECK_FULLY : 0);
}

static void return_records(const ir_edit *edit) {
  engine_ir_move_records(edit->records.to, edit->records.from, edit->records.count);
}

static void hand_over_records(LLVMBasicBlockRef block, LLVMValueRef giver, LLVMValueRef taker) {
  ir_record_place from = {block, giver}, to = {block, taker};
  size_t count = engine_ir_move_records(from, to, SIZE_MAX);
  if (count)
    ir_log(return_records, NULL, 0)->records = (typeof((ir_edit){}.records)){from, to, count};
}

static void take_records(LLVMValueRef instruction, const ir_position *position) {
  if (!position->is_ahead_of_records || ir_is_terminator(instruction))
    hand_over_records(LLVMGetInstructionParent(instruction), position->before, instruction);
}

// Debug records stay where they are when their instruction leaves.
static void leave_records(LLVMValueRef instruction) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  hand_over_records(block, instruction, next);
  LLVMValueRef previous = next ? NULL : LLVMGetPreviousInstruction(instruction);
  if (ir_is_terminator(previous)) {
    hand_over_records(block, previous, NULL);
    hand_over_records(block, NULL, previous);
  }
}

static LLVMValueRef insert(const ir_position *position, LLVMValueRef instruction, ir_step step) {
  attach(instruction, (ir_list_place){ir_position_block(position), position->before, 0});
  if (!LLVMInstructionGetDebugLoc(instruction))
    LLVMInstructionSetDebugLoc(instruction, position->location);
  ir_log(undo_creation, instruction, arrival_bits(instruction))->step = step;
  take_records(instruction, position);
  return instruction;
}

LLVMValueRef ir_insert(const ir_position *position, LLVMValueRef instruction) {
  return insert(position, instruction, IR_STEP_BUILD);
}

LLVMValueRef ir_insert_copy(const ir_position *position, LLVMValueRef copy) {
  return insert(position, copy, IR_STEP_COPY);
}

static LLVMValueRef next_block(LLVMBasicBlockRef block) {
  return block ? ir_block_value(LLVMGetNextBasicBlock(block)) : NULL;
}

LLVMBasicBlockRef ir_insert_block(LLVMValueRef function, LLVMBasicBlockRef after,
                                  const char *name) {
  ir_save_name_counter(function);
  LLVMValueRef block =
      ir_block_value(LLVMCreateBasicBlockInContext(LLVMGetValueContext(function), name));
  attach(block, (ir_list_place){function, next_block(after), 0});
  ir_log(undo_creation, block, placement_bits(block))->step = IR_STEP_BUILD;
  return ir_block(block);
}

LLVMValueRef ir_adopt_global(LLVMValueRef global) {
  bool is_clone = LLVMIsAFunction(global) && !LLVMIsDeclaration(global);
  ir_log(undo_creation, global, placement_bits(global))->step =
      is_clone ? IR_STEP_COPY : IR_STEP_BUILD;
  return global;
}

// As in `drop_own_references`, what goes must leave no trace in the debug information.
static void undo_adoption(const ir_edit *edit) {
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  engine_ir_block_records(ir_block(edit->value), records);
  for (guint i = 0; i < records->len; i++)
    engine_ir_set_record_operands(records->pdata[i], (ir_record_operands){});
  ir_each_instruction (instruction, ir_block(edit->value))
    engine_ir_set_metadata(instruction, IR_MD_DIAssignID, NULL);
  undo_creation(edit);
}

LLVMBasicBlockRef ir_adopt_block(LLVMBasicBlockRef block, LLVMBasicBlockRef after) {
  LLVMValueRef value = ir_block_value(block), function = LLVMGetBasicBlockParent(after);
  ir_save_name_counter(function);
  engine_ir_detach(value);
  attach(value, (ir_list_place){function, next_block(after), 0});
  ir_log(undo_adoption, value, placement_bits(value))->step = IR_STEP_COPY;
  return block;
}

static void undo_move(const ir_edit *edit) {
  engine_ir_detach(edit->value);
  attach(edit->value, edit->place);
}

// Has a commit look at the block that an instruction leaves, which may need it.
static void note_departure(LLVMValueRef instruction) {
  if (ir_is_terminator(instruction) || LLVMIsALandingPadInst(instruction) ||
      LLVMIsAFuncletPadInst(instruction))
    ir_require_verifier(ir_block_value(LLVMGetInstructionParent(instruction)));
}

void ir_move(LLVMValueRef instruction, const ir_position *position) {
  if (instruction == position->before)
    return;
  leave_records(instruction);
  note_departure(instruction);
  ir_list_place old = engine_ir_detach(instruction);
  attach(instruction, (ir_list_place){ir_position_block(position), position->before, 0});
  ir_edit *edit = ir_log(undo_move, instruction, arrival_bits(instruction));
  edit->step = IR_STEP_MOVE;
  edit->place = old;
  take_records(instruction, position);
}

void ir_move_block(LLVMBasicBlockRef block, LLVMBasicBlockRef after) {
  LLVMValueRef value = ir_block_value(block);
  ir_list_place old = engine_ir_detach(value);
  attach(value, (ir_list_place){old.parent, next_block(after), old.number});
  ir_log(undo_move, value, placement_bits(value))->place = old;
}

void ir_transfer_block(LLVMBasicBlockRef block, LLVMValueRef function) {
  LLVMValueRef value = ir_block_value(block);
  ir_log(NULL, ir_function_of(value), placement_bits(value));
  ir_list_place old = engine_ir_detach(value);
  attach(value, (ir_list_place){function, NULL, 0});
  ir_log(undo_move, value, placement_bits(value))->place = old;
}

static void undo_move_tail(const ir_edit *edit) {
  for (LLVMValueRef each = edit->pointer; each; each = LLVMGetNextInstruction(each))
    ir_forget_rank(each);
  engine_ir_move_tail(edit->pointer, ir_block(edit->value));
}

void ir_move_tail(LLVMValueRef first, LLVMBasicBlockRef to) {
  LLVMValueRef from = ir_block_value(LLVMGetInstructionParent(first));
  ir_log(undo_move_tail, from, placement_bits(from))->pointer = first;
  engine_ir_move_tail(first, to);
}

static void trade_names(const ir_edit *edit) {
  scope_trade_names(edit->value, edit->pointer);
}

void ir_move_head(LLVMValueRef rest, LLVMBasicBlockRef to) {
  LLVMBasicBlockRef from = LLVMGetInstructionParent(rest);
  for (LLVMValueRef each; (each = LLVMGetFirstInstruction(from)) != rest;) {
    ir_list_place old = engine_ir_detach(each);
    attach(each, (ir_list_place){to, NULL, 0});
    ir_log(undo_move, each, placement_bits(each))->place = old;
  }
  ir_edit *trade = ir_log(trade_names, ir_block_value(from), 0);
  trade->pointer = ir_block_value(to);
  trade_names(trade);
}

// The verifier follows assignment IDs and debug records back to their functions, so what is erased
// must leave no trace in either.
static void drop_own_references(LLVMValueRef value) {
  for (unsigned i = 0; i < ir_operand_count(value); i++)
    ir_set_operand(value, i, NULL);
  if (engine_ir_opcode(value)) {
    ir_set_metadata(value, IR_MD_DIAssignID, NULL);
    if (engine_ir_is_in_metadata(value))
      ir_replace_in_records(value, LLVMGetPoison(LLVMTypeOf(value)));
  } else if (LLVMValueIsBasicBlock(value)) {
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    engine_ir_block_records(ir_block(value), records);
    for (size_t i = records->len; i--;) {
      ir_save_record(records->pdata[i]);
      engine_ir_set_record_operands(records->pdata[i], (ir_record_operands){});
    }
  }
}

void ir_drop_references(LLVMValueRef value) {
  visit_parts(value, drop_own_references);
}

static void undo_removal(const ir_edit *edit) {
  g_hash_table_remove(ir_journal_get()->dead, edit->value);
  visit_parts(edit->value, revive);
  attach(edit->value, edit->place);
}

void ir_remove(LLVMValueRef value) {
  if (engine_ir_opcode(value)) {
    leave_records(value);
    note_departure(value);
  }
  ir_edit *edit = ir_log(undo_removal, value, placement_bits(value));
  edit->step = IR_STEP_REMOVE;
  edit->place = engine_ir_detach(value);
  bury(value);
}

void ir_erase(LLVMValueRef value) {
  ir_drop_references(value);
  ir_remove(value);
}
