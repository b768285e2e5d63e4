#include "domains/mir/journal.h"

#include "domains/mir/assumptions.h"
#include "domains/mir/liveness.h"
#include "domains/mir/stack.h"
#include "domains/mir/verifier_report.h"

// After a callback's commits have verified this many instructions, verification waits for its end.
enum { VERIFICATION_BUDGET = 20000 };

typedef struct journal {
  mir_subject *subject;
  GArray *steps;
  // Instructions that were inserted and taken back. Handles may still point to them.
  GPtrArray *discarded;
  size_t commits, verified_instructions;
  bool needs_verifying;
} journal;

static int size_of(const mir_subject *subject, machine_instruction *attached) {
  return subject->cannot_grow ? (int)engine_machine_instruction_size(subject->function, attached)
                              : 0;
}

static void toggle_instruction(mir_subject *subject, mir_step *step) {
  if (engine_machine_block_of(step->instruction)) {
    step->growth = -size_of(subject, step->instruction);
    machine_instruction *next = engine_machine_next(step->block, step->instruction);
    mir_liveness_changed(subject, step->block, next);
    engine_machine_detach(step->instruction);
    scope_erase(step->instruction);
  } else {
    engine_machine_attach(step->instruction, step->block, step->before);
    step->growth = size_of(subject, step->instruction);
    mir_liveness_changed(subject, step->block, engine_machine_next(step->block, step->instruction));
    scope_revive(step->instruction);
  }
}

// Applies the step, or takes it back.
static void toggle(mir_subject *subject, mir_step *step) {
  step->is_applied = !step->is_applied;
  switch (step->kind) {
  case MIR_INSERTED:
  case MIR_ERASED: toggle_instruction(subject, step); break;
  case MIR_REWRITTEN:
    mir_liveness_changed(subject, step->block, engine_machine_next(step->block, step->instruction));
    [[fallthrough]];
  case MIR_FLAGGED: {
    machine_value other = engine_machine_read(step->operand);
    engine_machine_write(step->operand, &step->value);
    step->value = other;
    break;
  }
  case MIR_MADE_LIVE:
    engine_machine_set_live_in(step->block, step->reg, step->is_applied);
    mir_live_ins_changed(subject, step->block);
    break;
  case MIR_CONSTRAINED: {
    int other = engine_machine_register_class(subject->function, step->reg);
    engine_machine_set_register_class(subject->function, step->reg, step->number);
    step->number = other;
    break;
  }
  default: break;
  }
}

static mir_step *step_at(const journal *self, size_t index) {
  return &g_array_index(self->steps, mir_step, index);
}

static void rewind_to(journal *self, size_t first) {
  for (size_t i = self->steps->len; i > first; i--) {
    mir_step *step = step_at(self, i - 1);
    toggle(self->subject, step);
    if (step->kind == MIR_INSERTED)
      g_ptr_array_add(self->discarded, step->instruction);
    else if (step->kind == MIR_ADDED_SLOT)
      engine_machine_remove_stack_object(self->subject->function, step->number);
  }
  g_array_set_size(self->steps, first);
}

NevercStatus mir_judge_report(const char *report, const char *known) {
  g_autofree char *error = verifier_first_new_error(report, known);
  return error ? fail(NEVERC_STATUS_VERIFICATION_FAILED, "invalid machine code: %s", error) : OK;
}

// LLVM's verifier looks for a value's source in a block's predecessors, and so passes any read in
// the entry block, which has none.
static NevercStatus check_entry_reads(machine_function *function) {
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  machine_block *entry = engine_machine_next_block(function, NULL);
  for (machine_instruction *at = NULL; (at = engine_machine_next(entry, at));) {
    bool is_meta = engine_machine_describe_instruction(at).is_meta;
    for (mir_operands each = {.instruction = at}; !is_meta && mir_next_operand(&each);)
      if (mir_is_virtual(each.value.reg) && !each.value.is_def && !each.value.is_undef &&
          !g_hash_table_contains(written, GUINT_TO_POINTER(each.value.reg)))
        return fail(NEVERC_STATUS_VERIFICATION_FAILED, "'%s' reads %s before anything writes it",
                    mir_quote(at), mir_register_name(mir_current(), each.value.reg));
    for (mir_operands each = {.instruction = at}; mir_next_operand(&each);)
      if (each.value.is_def)
        g_hash_table_add(written, GUINT_TO_POINTER(each.value.reg));
  }
  return OK;
}

// LLVM's own code does not always satisfy its verifier, and plugins are not to blame for that.
static NevercStatus verify(journal *self) {
  machine_function *function = self->subject->function;
  g_autofree char *report = engine_machine_verify(NULL, function);
  if (!report)
    return check_entry_reads(function);
  for (size_t i = self->steps->len; i > 0; i--)
    toggle(self->subject, step_at(self, i - 1));
  g_autofree char *known = engine_machine_verify(NULL, function);
  for (size_t i = 0; i < self->steps->len; i++)
    toggle(self->subject, step_at(self, i));
  self->subject->was_invalid |= known != NULL;
  TRY(mir_judge_report(report, known));
  return check_entry_reads(function);
}

static NevercStatus finish(void *state) {
  journal *self = state;
  mir_subject *subject = self->subject;
  NevercStatus status = self->needs_verifying ? verify(self) : OK;
  if (status != OK)
    rewind_to(self, 0);
  if (self->steps->len) {
    mir_drop_assumptions(subject, self->steps);
    status = mir_protect_stack(subject, self->steps);
  }
  for (size_t i = 0; i < self->steps->len; i++)
    if (step_at(self, i)->kind == MIR_ERASED)
      g_ptr_array_add(self->discarded, step_at(self, i)->instruction);
  for (unsigned i = 0; i < self->discarded->len; i++)
    engine_machine_delete(subject->pass, subject->function, self->discarded->pdata[i]);
  if (self->steps->len) {
    engine_machine_refresh_analyses(subject->pass, subject->function);
    subject->edited = true;
  }
  g_clear_pointer(&subject->liveness, mir_liveness_free);
  g_array_unref(self->steps);
  g_ptr_array_unref(self->discarded);
  return status;
}

static journal *current_journal(void) {
  static const scope_local_type type = {sizeof(journal), finish};
  journal *self = scope_local(&type);
  if (!self->subject)
    *self = (journal){mir_current(), g_array_new(false, false, sizeof(mir_step)),
                      .discarded = g_ptr_array_new()};
  return self;
}

void mir_apply(mir_step step) {
  journal *self = current_journal();
  toggle(self->subject, &step);
  g_array_append_val(self->steps, step);
}

size_t mir_step_count(void) {
  return current_journal()->steps->len;
}

const mir_step *mir_step_at(size_t index) {
  return step_at(current_journal(), index);
}

void mir_rewind(size_t first) {
  rewind_to(current_journal(), first);
}

static size_t count_instructions(machine_function *function) {
  size_t count = 0;
  for (machine_block *block = NULL; (block = engine_machine_next_block(function, block));)
    for (machine_instruction *each = NULL; (each = engine_machine_next(block, each));)
      count++;
  return count;
}

NevercStatus mir_verify_commit(void) {
  journal *self = current_journal();
  self->commits++;
  // After one commit has gone unverified, an error could be any commit's, so the rest wait too.
  self->needs_verifying |= self->commits > 8 && self->verified_instructions > VERIFICATION_BUDGET;
  if (self->needs_verifying)
    return OK;
  self->verified_instructions += count_instructions(self->subject->function);
  return verify(self);
}
