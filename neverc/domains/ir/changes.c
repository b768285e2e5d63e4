#include "domains/ir/changes.h"

#include "host/scope.h"

static unsigned history_of_step(ir_step step) {
  switch (step) {
  case IR_STEP_BUILD: return IR_WAS_BUILT;
  case IR_STEP_COPY: return IR_WAS_COPIED;
  case IR_STEP_MOVE: return IR_WAS_MOVED;
  case IR_STEP_SET_OPERAND: return IR_WAS_SET;
  case IR_STEP_REPLACE_USE: return IR_WAS_REPLACED_IN;
  case IR_STEP_REMOVE: return IR_WAS_REMOVED;
  case IR_STEP_REDEFINE: return IR_WAS_REDEFINED;
  default: return 0;
  }
}

static bool is_number_operation(LLVMValueRef value) {
  return LLVMIsABinaryOperator(value) || engine_ir_opcode(value) == IR_Freeze;
}

static ir_changed *entry_for(ir_changes *self, const ir_edit *edit) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->indices, edit->value));
  if (!number) {
    ir_changed added = {.value = edit->value,
                        .function = edit->owner ? edit->owner->function : NULL};
    number = g_array_append_val(self->all, added)->len;
    g_hash_table_insert(self->indices, edit->value, GUINT_TO_POINTER(number));
  }
  return &g_array_index(self->all, ir_changed, number - 1);
}

static bool changes_operand(const ir_edit *edit) {
  return edit->step == IR_STEP_SET_OPERAND || edit->step == IR_STEP_REPLACE_USE;
}

static void restore_old_operand(ir_changed *changed, const ir_edit *edit) {
  if (!changed->old_operands) {
    changed->old_count = ir_operand_count(changed->value);
    changed->old_operands = g_new(LLVMValueRef, changed->old_count + 1);
    for (unsigned i = 0; i < changed->old_count; i++)
      changed->old_operands[i] = LLVMGetOperand(changed->value, i);
  }
  if (edit->index < changed->old_count)
    changed->old_operands[edit->index] = edit->use.value;
}

ir_changes ir_changes_read(const ir_journal *journal, bool skips_arithmetic) {
  ir_changes self = {g_array_new(false, false, sizeof(ir_changed)), g_hash_table_new(NULL, NULL)};
  const ir_edit *edits = (const ir_edit *)journal->edits->data;
  for (const ir_edit *each = edits; each < edits + journal->edits->len; each++)
    if (history_of_step(each->step) && !(skips_arithmetic && is_number_operation(each->value)))
      entry_for(&self, each)->history |= history_of_step(each->step);
  for (size_t i = journal->edits->len; i--;)
    if (changes_operand(&edits[i]) && !(skips_arithmetic && is_number_operation(edits[i].value)))
      restore_old_operand(entry_for(&self, &edits[i]), &edits[i]);
  return self;
}

void ir_changes_clear(ir_changes *changes) {
  ir_each_changed (each, changes)
    g_free((void *)each->old_operands);
  g_array_unref(changes->all);
  g_hash_table_unref(changes->indices);
}

unsigned ir_history_of(const ir_changes *changes, LLVMValueRef value) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(changes->indices, value));
  return number ? g_array_index(changes->all, ir_changed, number - 1).history : 0;
}

LLVMValueRef ir_old_operand(const ir_changed *changed, unsigned index) {
  if (!changed->old_operands)
    return LLVMGetOperand(changed->value, index);
  return index < changed->old_count ? changed->old_operands[index] : NULL;
}

bool ir_is_new_use(const ir_changed *changed, unsigned index) {
  return changed->history & (IR_IS_NEW | IR_WAS_MOVED) ||
         ir_old_operand(changed, index) != LLVMGetOperand(changed->value, index);
}

bool ir_is_redirected(const ir_changed *changed) {
  return ir_operand_classify(changed->value) == KIND_IR_CALL &&
         ir_old_operand(changed, ir_operand_count(changed->value) - 1) !=
             LLVMGetCalledValue(changed->value);
}
