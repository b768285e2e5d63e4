#include "domains/ir/journal.h"

#include "domains/ir/analysis_cache.h"
#include "domains/ir/changes.h"
#include "domains/ir/editors.h"
#include "domains/ir/funclets.h"
#include "domains/ir/relocations.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/withdrawal.h"
#include "host/scope.h"

// See verification.c.
enum { FIRST_ALLOWANCE = 20000, ALLOWANCE_PER_EDIT = 16, LARGE_FUNCTION = 500 };

static void free_edited_function(void *state) {
  engine_ir_dominators_free(((ir_edited_function *)state)->dominators);
  g_free(state);
}

static void free_dead(const ir_journal *self) {
  for (size_t i = self->constants->len; i--;)
    engine_ir_destroy_if_unused(self->constants->pdata[i]);
  GHashTableIter dead;
  g_hash_table_iter_init(&dead, self->dead);
  for (void *value; g_hash_table_iter_next(&dead, &value, NULL);)
    engine_ir_destroy(value);
}

static bool has_changed_old_variable(const ir_journal *self) {
  for (size_t i = 0; i < self->edits->len; i++) {
    LLVMValueRef value = g_array_index(self->edits, ir_edit, i).value;
    if (LLVMIsAGlobalVariable(value) && !g_hash_table_contains(self->new_variables, value))
      return true;
  }
  return false;
}

static void report_touched(const ir_journal *self, GPtrArray *touched) {
  for (guint i = touched->len; i--;)
    if (scope_is_erased(touched->pdata[i]))
      g_ptr_array_remove_index_fast(touched, i);
  ir_journal_touched_since(0, self->subject->function, touched);
  if (has_changed_old_variable(self))
    ir_each_block (block, self->subject->function)
      ir_each_instruction (instruction, block)
        g_ptr_array_add(touched, instruction);
}

static NevercStatus accept_edits(const ir_journal *self) {
  TRY(ir_verify_all());
  if (!self->edits->len)
    return OK;
  TRY(ir_settle_funclets(self));
  GHashTableIter variables;
  g_hash_table_iter_init(&variables, self->new_variables);
  for (void *variable; g_hash_table_iter_next(&variables, &variable, NULL);)
    if (!scope_is_erased(variable))
      ir_note_plugins_variable(variable);
  bool keeps_behaviour = ir_keeps_behaviour(current_scope->plugin);
  g_auto(ir_changes) changes = ir_changes_read(self, keeps_behaviour);
  TRY(ir_check_relocations(&changes));
  TRY(ir_check_late_edits(&changes));
  ir_draw_consequences(&changes, keeps_behaviour);
  return OK;
}

static NevercStatus finish(void *state) {
  ir_journal *self = state;
  if (!self->subject)
    return OK;
  NevercStatus status = ir_journal_keep_if(0, accept_edits(self));
  if (self->subject->touched)
    report_touched(self, self->subject->touched);
  ir_write_appendices();
  g_ptr_array_unref(self->edited_functions);
  free_dead(self);
  g_array_unref(self->edits);
  g_hash_table_unref(self->owners);
  g_hash_table_unref(self->dead);
  g_hash_table_unref(self->new_variables);
  g_hash_table_unref(self->halves);
  g_ptr_array_unref(self->constants);
  g_hash_table_unref(self->known_constants);
  g_hash_table_unref(self->ranks);
  g_clear_pointer(&self->appendices, g_array_unref);
  g_string_chunk_free(self->strings);
  LLVMDisposeBuilder(self->factory);
  return status;
}

ir_journal *ir_journal_get(void) {
  static const scope_local_type type = {sizeof(ir_journal), finish};
  return scope_local(&type);
}

void ir_journal_open(ir_subject *subject) {
  ir_journal *self = ir_journal_get();
  if (self->subject)
    return;
  ir_withdraw_for_other_plugins(subject);
  *self = (ir_journal){
      .subject = subject,
      .edits = g_array_new(false, false, sizeof(ir_edit)),
      .owners = g_hash_table_new(NULL, NULL),
      .edited_functions = g_ptr_array_new_with_free_func(free_edited_function),
      .dead = g_hash_table_new(NULL, NULL),
      .new_variables = g_hash_table_new(NULL, NULL),
      .halves = g_hash_table_new(NULL, NULL),
      .constants = g_ptr_array_new(),
      .known_constants = g_hash_table_new(NULL, NULL),
      .ranks = g_hash_table_new(NULL, NULL),
      .strings = g_string_chunk_new(256),
      .factory = LLVMCreateBuilderInContext(LLVMGetModuleContext(subject->module)),
  };
}

// Every edit passes through here, and again if it is undone.
static void note_change(ir_journal *self, const ir_edit *edit) {
  self->revision++;
  if (edit->owner)
    ir_note_edit(edit->owner->function, edit->value, edit->bits);
  if (edit->owner && edit->bits & IR_CHANGED_CONTROL_FLOW) {
    g_clear_pointer(&edit->owner->dominators, engine_ir_dominators_free);
    edit->owner->is_checked_in_part = false;
  }
}

static bool is_large(LLVMValueRef function) {
  size_t count = 0;
  ir_each_block (block, function)
    ir_each_instruction (instruction, block)
      if (++count > LARGE_FUNCTION)
        return true;
  return false;
}

static ir_edited_function *owner_of(ir_journal *self, LLVMValueRef value) {
  LLVMValueRef function = !value ? NULL : LLVMIsAFunction(value) ? value : ir_function_of(value);
  if (!function)
    return NULL;
  GPtrArray *all = self->edited_functions;
  ir_edited_function *owner = all->len ? all->pdata[all->len - 1] : NULL;
  if (!owner || owner->function != function)
    owner = g_hash_table_lookup(self->owners, function);
  if (!owner) {
    owner = g_new(ir_edited_function, 1);
    *owner = (ir_edited_function){.function = function, .allowance = FIRST_ALLOWANCE};
    owner->is_checked_in_part = self->subject->visits_loops && is_large(function);
    g_hash_table_insert(self->owners, function, owner);
    g_ptr_array_add(all, owner);
  }
  return owner;
}

ir_edit *ir_log(void (*undo)(const ir_edit *self), LLVMValueRef value, unsigned bits) {
  ir_journal *self = ir_journal_get();
  ir_edit edit = {.undo = undo, .value = value, .owner = owner_of(self, value), .bits = bits};
  g_array_append_val(self->edits, edit);
  if (edit.owner) {
    edit.owner->is_verified = false;
    edit.owner->allowance += ALLOWANCE_PER_EDIT;
    if (!edit.owner->first_unfinished && bits & (IR_CHANGED_CONTROL_FLOW | IR_CHECK_FULLY))
      edit.owner->first_unfinished = self->edits->len;
  }
  note_change(self, &edit);
  return &g_array_index(self->edits, ir_edit, self->edits->len - 1);
}

void ir_require_verifier(LLVMValueRef value) {
  ir_log(NULL, value, IR_CHECK_FULLY);
}

void ir_log_promise(LLVMValueRef holder, unsigned promise) {
  ir_edit *edit = ir_log(NULL, holder, 0);
  edit->step = IR_STEP_PROMISE;
  edit->index = promise;
}

void ir_log_redefinition(LLVMValueRef value) {
  ir_log(NULL, value, 0)->step = IR_STEP_REDEFINE;
}

void ir_journal_mark_neutral(size_t mark) {
  const GArray *edits = ir_journal_get()->edits;
  for (size_t i = mark; i < edits->len; i++)
    g_array_index(edits, ir_edit, i).step = IR_STEP_NEUTRAL;
}

size_t ir_journal_mark(void) {
  return ir_journal_get()->edits->len;
}

unsigned ir_journal_bits_since(size_t mark) {
  const GArray *edits = ir_journal_get()->edits;
  unsigned bits = 0;
  for (size_t i = mark; i < edits->len; i++)
    bits |= g_array_index(edits, ir_edit, i).bits;
  return bits;
}

void ir_journal_touched_since(size_t mark, LLVMValueRef function, GPtrArray *instructions) {
  const GArray *edits = ir_journal_get()->edits;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (size_t i = mark; i < edits->len; i++) {
    const ir_edit *edit = &g_array_index(edits, ir_edit, i);
    if (edit->owner && edit->owner->function == function && !scope_is_erased(edit->value) &&
        engine_ir_opcode(edit->value) && g_hash_table_add(seen, edit->value))
      g_ptr_array_add(instructions, edit->value);
  }
}

void ir_journal_rewind(size_t mark) {
  ir_journal *self = ir_journal_get();
  for (size_t count = self->edits->len; count > mark; count--) {
    const ir_edit *edit = &g_array_index(self->edits, ir_edit, count - 1);
    if (edit->undo)
      edit->undo(edit);
    note_change(self, edit);
    if (!edit->owner)
      continue;
    edit->owner->is_verified = false;
    if (edit->owner->first_unfinished == count)
      edit->owner->first_unfinished = 0;
  }
  g_array_set_size(self->edits, mark);
}

NevercStatus ir_journal_keep_if(size_t mark, NevercStatus status) {
  if (status != OK)
    ir_journal_rewind(mark);
  return status;
}

LLVMValueRef ir_track_constant(LLVMValueRef constant) {
  if (ir_is_compound_constant(constant) &&
      g_hash_table_add(ir_journal_get()->known_constants, constant)) {
    for (unsigned i = 0; i < ir_operand_count(constant); i++)
      ir_track_constant(LLVMGetOperand(constant, i));
    g_ptr_array_add(ir_journal_get()->constants, constant);
  }
  return constant;
}
