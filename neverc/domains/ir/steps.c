// The steps that change operands, names and metadata. See placement.c for the others.

#include "domains/ir/steps.h"

#include "domains/ir/addresses.h"

unsigned ir_change_of(LLVMValueRef value) {
  return LLVMIsAGlobalValue(value) ? IR_CHANGED_MODULE : IR_CHANGED_INSTRUCTIONS;
}

static void restore_operand(const ir_edit *edit) {
  engine_ir_restore_use(edit->value, edit->index, edit->use);
}

static unsigned operand_bits(LLVMValueRef user, LLVMValueRef old, LLVMValueRef value) {
  unsigned bits = ir_change_of(user);
  if (LLVMIsABasicBlock(old) || LLVMIsABasicBlock(value))
    return bits | IR_CHANGED_CONTROL_FLOW;
  if (!value)
    return bits;
  if (LLVMIsAGlobalValue(user)) {
    bool is_plain = LLVMIsAGlobalVariable(user) && !g_str_has_prefix(ir_name(user), "llvm.");
    return is_plain ? bits : bits | IR_CHECK_MODULE;
  }
  bool is_delicate = ir_has_special_rules(user) || ir_is_terminator(value);
  return bits | IR_CHECK_OPERAND | (is_delicate ? IR_CHECK_FULLY : 0);
}

static void change_operand(LLVMValueRef user, unsigned index, LLVMValueRef value, ir_step step) {
  unsigned bits = operand_bits(user, LLVMGetOperand(user, index), value);
  ir_edit *edit = ir_log(restore_operand, user, bits);
  edit->step = step;
  edit->index = index;
  edit->use = engine_ir_use_place(user, index);
  LLVMSetOperand(user, index, value);
}

void ir_set_operand(LLVMValueRef user, unsigned index, LLVMValueRef value) {
  change_operand(user, index, value, IR_STEP_SET_OPERAND);
}

static void restore_record(const ir_edit *edit) {
  engine_ir_set_record_operands(edit->debug.record, edit->debug.operands);
}

void ir_save_record(LLVMDbgRecordRef record) {
  ir_edit *edit = ir_log(restore_record, NULL, 0);
  edit->debug.record = record;
  edit->debug.operands = engine_ir_record_operands(record);
}

void ir_replace_in_records(LLVMValueRef value, LLVMValueRef replacement) {
  if (!engine_ir_is_in_metadata(value))
    return;
  // A record does not count as a use, so it would not keep the constant's parts from being erased.
  if (ir_is_compound_constant(replacement))
    replacement = LLVMGetPoison(LLVMTypeOf(value));
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  engine_ir_value_records(value, records);
  for (size_t i = 0; i < records->len; i++) {
    ir_save_record(records->pdata[i]);
    engine_ir_replace_in_record(records->pdata[i], value, replacement);
  }
}

ir_uses ir_collect_uses(LLVMValueRef value) {
  ir_uses uses = {};
  ir_each_use (use, value)
    list_add(&uses, (ir_use){LLVMGetUser(use), engine_ir_use_index(use)});
  return uses;
}

// LLVM takes a marker of poison for none.
void ir_drop_lifetime(LLVMValueRef slot) {
  for (LLVMUseRef use = LLVMGetFirstUse(slot), next; use; use = next) {
    next = LLVMGetNextUse(use);
    if (ir_is_lifetime_marker(LLVMGetUser(use)))
      ir_set_operand(LLVMGetUser(use), 0, LLVMGetPoison(LLVMTypeOf(slot)));
  }
}

// LLVM's own replace-all would free the constants that use the value, so they are copied instead.
void ir_replace_uses(LLVMValueRef value, LLVMValueRef replacement, GHashTable *keep) {
  ir_uses uses = ir_collect_uses(value);
  for (size_t i = 0; i < uses.count; i++) {
    LLVMValueRef user = uses.items[i].user;
    if ((user == replacement && !LLVMIsAGlobalValue(user)) ||
        (keep && g_hash_table_contains(keep, user)))
      continue;
    if (!ir_is_compound_constant(user))
      change_operand(user, uses.items[i].index, replacement, IR_STEP_REPLACE_USE);
    else if (engine_ir_is_constant_used(user))
      ir_replace_uses(user, ir_track_constant(engine_ir_substitute(user, value, replacement)),
                      keep);
  }
}

static void restore_key(const ir_edit *edit) {
  engine_ir_set_key(edit->value, edit->index, edit->pointer);
}

static unsigned entry_bits(LLVMValueRef user) {
  return LLVMIsAGlobalValue(user) ? IR_CHANGED_MODULE : IR_CHANGED_INSTRUCTIONS | IR_CHECK_FULLY;
}

void ir_set_key(LLVMValueRef user, unsigned index, LLVMValueRef key) {
  ir_edit *edit = ir_log(restore_key, user, entry_bits(user));
  edit->index = index;
  edit->pointer = engine_ir_key(user, index);
  engine_ir_set_key(user, index, key);
}

int ir_find_entry(LLVMValueRef user, LLVMValueRef key) {
  for (unsigned i = LLVMIsASwitchInst(user) ? 2 : 0; i < ir_operand_count(user); i++)
    if (engine_ir_key(user, i) == key)
      return (int)i;
  return -1;
}

// Each operand leaves its use list while LLVM reallocates, and then returns to its old place.
static void push_operand(LLVMValueRef user) {
  unsigned count = engine_ir_is_full(user) ? ir_operand_count(user) : 0;
  g_autofree ir_use_place *places = g_new(ir_use_place, count);
  for (unsigned i = 0; i < count; i++) {
    places[i] = engine_ir_use_place(user, i);
    LLVMSetOperand(user, i, NULL);
  }
  engine_ir_push_operand(user);
  while (count--)
    engine_ir_restore_use(user, count, places[count]);
}

static void undo_push(const ir_edit *edit) {
  engine_ir_pop_operand(edit->value);
}

static void undo_pop(const ir_edit *edit) {
  push_operand(edit->value);
  engine_ir_set_key(edit->value, ir_operand_count(edit->value) - 1, edit->pointer);
}

// A switch has one weight for each successor.
static void drop_branch_weights(LLVMValueRef user) {
  if (LLVMIsASwitchInst(user))
    ir_set_metadata(user, IR_MD_prof, NULL);
}

void ir_add_entry(LLVMValueRef user, LLVMValueRef value, LLVMValueRef key) {
  unsigned index = ir_operand_count(user);
  drop_branch_weights(user);
  ir_log(undo_push, user, entry_bits(user));
  push_operand(user);
  if (key)
    engine_ir_set_key(user, index, key);
  ir_set_operand(user, index, value);
}

void ir_remove_entry(LLVMValueRef user, unsigned index) {
  unsigned last = ir_operand_count(user) - 1;
  drop_branch_weights(user);
  ir_set_operand(user, index, LLVMGetOperand(user, last));
  ir_set_key(user, index, engine_ir_key(user, last));
  ir_set_operand(user, last, NULL);
  ir_log(undo_pop, user, entry_bits(user))->pointer = engine_ir_key(user, last);
  engine_ir_pop_operand(user);
}

static void restore_name_counter(const ir_edit *edit) {
  *(uint32_t *)edit->pointer = edit->index;
}

void ir_save_name_counter(LLVMValueRef function) {
  uint32_t *counter = engine_ir_name_counter(ir_journal_get()->subject->module, function);
  if (!counter)
    return;
  ir_edit *edit = ir_log(restore_name_counter, NULL, 0);
  edit->pointer = counter;
  edit->index = *counter;
}

static void restore_name(const ir_edit *edit) {
  LLVMSetValueName2(edit->value, edit->pointer, edit->index);
}

void ir_set_name(LLVMValueRef value, const char *name) {
  ir_save_name_counter(ir_function_of(value));
  size_t length;
  const char *old = LLVMGetValueName2(value, &length);
  ir_edit *edit = ir_log(restore_name, value, ir_change_of(value));
  edit->pointer = g_string_chunk_insert_len(ir_journal_get()->strings, length ? old : "", length);
  edit->index = length;
  LLVMSetValueName2(value, name, strlen(name));
}

static void restore_metadata(const ir_edit *edit) {
  engine_ir_set_metadata(edit->value, edit->index, edit->pointer);
}

void ir_set_metadata(LLVMValueRef holder, unsigned kind, LLVMMetadataRef node) {
  LLVMMetadataRef old = engine_ir_metadata(holder, kind);
  if (old == node)
    return;
  bool has_rules = node && kind != IR_MD_dbg && kind < IR_FIRST_CUSTOM_KIND;
  ir_edit *edit =
      ir_log(restore_metadata, holder, ir_change_of(holder) | (has_rules ? IR_CHECK_FULLY : 0));
  edit->index = kind;
  edit->pointer = old;
  engine_ir_set_metadata(holder, kind, node);
}
