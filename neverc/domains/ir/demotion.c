// Passing values through the stack, so that they no longer depend on dominance.

#include "domains/ir/addresses.h"
#include "domains/ir/operands.h"

static NevercStatus check_storable(const char *argument, LLVMValueRef instruction) {
  if (!LLVMTypeIsSized(LLVMTypeOf(instruction)))
    return bad_argument(argument, "values that memory can hold", "%s", ir_describe(instruction));
  return OK;
}

static void erase(ir_builder *builder, LLVMValueRef instruction) {
  ir_step_position_past(builder, instruction);
  ir_erase(instruction);
}

// The instruction before which an operand has to be ready.
static LLVMValueRef point_of_use(ir_use use) {
  return LLVMIsAPHINode(use.user)
             ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(use.user, use.index))
             : use.user;
}

// A terminator's result exists only along its edges, so each gets a block to hold the store.
static ir_block_list split_result_edges(LLVMValueRef terminator) {
  ir_block_list blocks = {};
  unsigned count = LLVMIsAInvokeInst(terminator) ? 1 : LLVMGetNumSuccessors(terminator);
  for (unsigned i = 0; i < count; i++)
    list_add(&blocks, ir_block_value(ir_split_edge(terminator, i)));
  return blocks;
}

static void reload(ir_use use, LLVMValueRef slot) {
  LLVMValueRef point = point_of_use(use);
  // One load serves all operands, as it must for a phi's several edges from one block.
  LLVMValueRef load = LLVMGetPreviousInstruction(point);
  if (!LLVMIsALoadInst(load) || LLVMGetOperand(load, 0) != slot) {
    ir_position before = ir_position_before(point);
    load = ir_insert(&before, ir_new_load(ir_value_type(slot), slot));
  }
  ir_set_operand(use.user, use.index, load);
}

static LLVMValueRef demote_phi(ir_builder *builder, LLVMValueRef phi);

// No load can stand on an edge from a `catchswitch`, so a phi that reads the value there goes
// first.
static void demote_phis_behind_catchswitch(ir_builder *builder, LLVMValueRef value) {
  ir_uses uses = ir_collect_uses(value);
  for (size_t i = 0; i < uses.count; i++) {
    LLVMValueRef user = uses.items[i].user;
    if (user != value && !scope_is_erased(user) && LLVMIsAPHINode(user) &&
        LLVMIsACatchSwitchInst(point_of_use(uses.items[i])))
      demote_phi(builder, user);
  }
}

// Uses in the block `spared` keep the value itself.
static LLVMValueRef demote_result(ir_builder *builder, LLVMValueRef value,
                                  LLVMBasicBlockRef spared) {
  demote_phis_behind_catchswitch(builder, value);
  LLVMValueRef slot = ir_new_alloca(ir_function_of(value), LLVMTypeOf(value));
  bool is_terminator = ir_is_terminator(value);
  ir_block_list edges = is_terminator ? split_result_edges(value) : (ir_block_list){};
  ir_uses uses = ir_collect_uses(value);
  for (size_t i = 0; i < uses.count; i++)
    if (LLVMGetInstructionParent(point_of_use(uses.items[i])) != spared)
      reload(uses.items[i], slot);
  for (size_t i = 0; i < (is_terminator ? edges.count : 1); i++) {
    ir_position after =
        is_terminator ? ir_position_at_head(ir_block(edges.items[i])) : ir_position_after(value);
    ir_insert(&after, ir_new_store(value, slot));
  }
  return slot;
}

// Stores the value at the end of the block, or for that of a `catchswitch` on each way into it.
static void store_on_leaving(LLVMBasicBlockRef block, LLVMValueRef value, LLVMValueRef slot) {
  LLVMValueRef point = LLVMGetBasicBlockTerminator(block);
  if (!LLVMIsACatchSwitchInst(point)) {
    LLVMValueRef last = LLVMIsAStoreInst(LLVMGetPreviousInstruction(point));
    ir_position end = ir_position_before(point);
    if (!last || LLVMGetOperand(last, 1) != slot)
      ir_insert(&end, ir_new_store(value, slot));
    return;
  }
  bool varies = LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block;
  ir_block_list sources = {};
  ir_core_get_predecessors(ir_block_value(block), &sources);
  for (size_t i = 0; i < sources.count; i++) {
    int entry = varies ? ir_find_entry(value, sources.items[i]) : -1;
    store_on_leaving(ir_block(sources.items[i]), entry < 0 ? value : LLVMGetOperand(value, entry),
                     slot);
  }
}

// Each phi is read at the top of its block before any edge writes it again, so phis that feed each
// other keep their meaning.
static LLVMValueRef demote_phi(ir_builder *builder, LLVMValueRef phi) {
  bool has_room = !LLVMIsACatchSwitchInst(ir_skip_block_head(phi));
  if (!has_room)
    demote_phis_behind_catchswitch(builder, phi);
  LLVMValueRef slot = ir_new_alloca(ir_function_of(phi), LLVMTypeOf(phi));
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    LLVMValueRef value = LLVMGetIncomingValue(phi, i);
    if (value == point_of_use((ir_use){phi, i}))
      split_result_edges(value);
    store_on_leaving(LLVMGetIncomingBlock(phi, i), value, slot);
  }
  if (has_room) {
    ir_position top = ir_position_after(phi);
    LLVMValueRef load = ir_insert(&top, ir_new_load(LLVMTypeOf(phi), slot));
    ir_replace_uses(phi, load, NULL);
    ir_replace_in_records(phi, load);
  } else {
    ir_uses uses = ir_collect_uses(phi);
    for (size_t i = 0; i < uses.count; i++)
      reload(uses.items[i], slot);
  }
  erase(builder, phi);
  return slot;
}

static NevercStatus check_finished(const char *argument, LLVMValueRef terminator) {
  return terminator ? OK : bad_argument(argument, "finished code", "a block without a terminator");
}

// The blocks that phis name have to be finished, and still be there.
static NevercStatus check_edges(const char *argument, LLVMValueRef phi) {
  for (unsigned i = 0; LLVMIsAPHINode(phi) && i < LLVMCountIncoming(phi); i++) {
    if (scope_is_erased(LLVMGetIncomingBlock(phi, i)))
      return bad_argument(argument, "finished code", "a phi that names an erased block");
    TRY(check_finished(argument, point_of_use((ir_use){phi, i})));
  }
  return OK;
}

NevercStatus ir_builder_demote(ir_builder_ref builder, ir_operand_ref instruction,
                               ir_operand_ref *slot) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  TRY(check_storable("instruction", instruction));
  TRY(check_edges("instruction", instruction));
  ir_uses uses = ir_collect_uses(instruction);
  for (size_t i = 0; i < uses.count; i++)
    TRY(check_edges("instruction", uses.items[i].user));
  size_t mark = ir_journal_mark();
  // A lifetime marker has to name its alloca directly.
  for (size_t i = 0; i < uses.count; i++)
    if (ir_is_lifetime_marker(uses.items[i].user))
      erase(builder, uses.items[i].user);
  *slot = LLVMIsAPHINode(instruction) ? demote_phi(builder, instruction)
                                      : demote_result(builder, instruction, NULL);
  ir_journal_mark_neutral(mark);
  return OK;
}

static bool escapes_block(LLVMValueRef instruction) {
  ir_each_use (use, instruction)
    if (LLVMIsAPHINode(LLVMGetUser(use)) ||
        LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(instruction))
      return true;
  return false;
}

static ir_instruction_list instructions_of(LLVMValueRef function) {
  ir_instruction_list all = {};
  ir_core_get_function_instructions(function, &all);
  return all;
}

static NevercStatus check_demotable(LLVMValueRef function) {
  ir_each_block (block, function) {
    TRY(check_finished("function", LLVMGetBasicBlockTerminator(block)));
    ir_each_instruction (instruction, block) {
      TRY(check_edges("function", instruction));
      if (!LLVMTypeIsSized(LLVMTypeOf(instruction)) && escapes_block(instruction) &&
          instruction != ir_pad_of(block))
        return check_storable("function", instruction);
    }
  }
  return OK;
}

// A pad's token cannot be stored, so the call that reads the exception from it joins the pad.
static void read_exception_at_pad(ir_builder *builder, LLVMValueRef call) {
  LLVMValueRef callee = ir_direct_callee(call);
  if (!callee || !g_str_has_prefix(ir_name(callee), "llvm.eh.exception"))
    return;
  ir_position after = ir_position_after(LLVMGetOperand(call, 0));
  ir_step_position_past(builder, call);
  ir_move(call, &after);
}

NevercStatus ir_builder_demote_all(ir_builder_ref builder, ir_operand_ref function,
                                   bool keep_entry) {
  TRY(ir_check_may_edit(builder, "function", function));
  TRY(check_demotable(function));
  size_t mark = ir_journal_mark();
  ir_instruction_list all = instructions_of(function);
  for (size_t i = 0; i < all.count; i++) {
    if (scope_is_erased(all.items[i]))
      continue;
    read_exception_at_pad(builder, all.items[i]);
    // New edges would let the stack's colouring see paths on which a live slot is dead.
    if (ir_is_lifetime_marker(all.items[i]))
      erase(builder, all.items[i]);
    else if (ir_is_terminator(all.items[i]) && LLVMGetFirstUse(all.items[i]) &&
             !LLVMIsACatchSwitchInst(all.items[i]))
      demote_result(builder, all.items[i], NULL);
  }
  for (size_t i = all.count; i--;)
    if (!scope_is_erased(all.items[i]) && LLVMIsAPHINode(all.items[i]))
      demote_phi(builder, all.items[i]);
  all = instructions_of(function);
  for (size_t i = 0; i < all.count; i++) {
    LLVMValueRef each = all.items[i];
    LLVMBasicBlockRef block = LLVMGetInstructionParent(each);
    bool stays = ir_is_static_alloca(each) || ir_is_terminator(each) ||
                 LLVMIsAFuncletPadInst(each) || (keep_entry && ir_is_entry(block));
    if (!stays && escapes_block(each))
      demote_result(builder, each, block);
  }
  ir_journal_mark_neutral(mark);
  return OK;
}
