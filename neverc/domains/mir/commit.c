// What a commit does before LLVM's verifier runs: it extends live ranges from each new read back
// to the value's definition, and refuses the mistakes that would verify but miscompile.
#include "domains/mir/journal.h"
#include "domains/mir/liveness.h"
#include "host/results.h"

// What a transaction has done to one block.
typedef struct block_change {
  // The registers that erased or changed instructions used to write.
  target_units rewritten;
  int64_t growth;
} block_change;

typedef struct commit {
  mir_subject *subject;
  GHashTable *blocks, *virtual_registers;
  target_units permitted;
} commit;

static void clear_kill_and_dead(machine_operand *operand, machine_value value) {
  if (!value.is_kill && !value.is_dead)
    return;
  value.is_kill = value.is_dead = false;
  mir_apply((mir_step){MIR_FLAGGED, .operand = operand, .value = value});
}

static void extend_virtual(commit *self, unsigned reg) {
  if (!g_hash_table_add(self->virtual_registers, GUINT_TO_POINTER(reg)))
    return;
  g_autoptr(GPtrArray) operands = g_ptr_array_new();
  engine_machine_register_operands(self->subject->function, reg, operands);
  for (unsigned i = 0; i < operands->len; i++)
    clear_kill_and_dead(operands->pdata[i], engine_machine_read(operands->pdata[i]));
}

// Where a search backward has found the value: not yet, here, or overwritten by a call.
typedef enum source { SOURCE_EARLIER, SOURCE_FOUND, SOURCE_LOST } source;

// Keeps the value that this instruction writes or reads alive past it.
static source extend_over_instruction(const mir_subject *subject, machine_instruction *instruction,
                                      unsigned reg) {
  bool is_written = false;
  bool is_lost = false;
  bool is_read = false;
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);) {
    const machine_value *value = &each.value;
    if (value->kind == MACHINE_REGISTER_MASK)
      is_lost |= !(value->preserved[reg / 32] & (1U << (reg % 32)));
    if (mir_is_physical(value) &&
        engine_target_registers_overlap(subject->tables, value->reg, reg) &&
        (value->is_def || !value->is_undef)) {
      *(value->is_def ? &is_written : &is_read) = true;
      clear_kill_and_dead(each.operand, *value);
    }
  }
  if (is_written || (is_read && !is_lost))
    return SOURCE_FOUND;
  return is_lost ? SOURCE_LOST : SOURCE_EARLIER;
}

static source extend_over_block(const mir_subject *subject, machine_block *block,
                                machine_instruction *before, unsigned reg) {
  source found = SOURCE_EARLIER;
  while (found == SOURCE_EARLIER && (before = engine_machine_previous(block, before)))
    found = extend_over_instruction(subject, before, reg);
  for (unsigned i = 0, live; found == SOURCE_EARLIER && (live = engine_machine_live_in(block, i));
       i++)
    if (engine_target_registers_overlap(subject->tables, live, reg))
      found = SOURCE_FOUND;
  // On entry a callee-saved register holds the caller's value.
  if (found == SOURCE_EARLIER && block == engine_machine_next_block(subject->function, NULL) &&
      !engine_machine_register_is_callee_saved(subject->function, reg))
    return SOURCE_LOST;
  return found;
}

static NevercStatus extend_physical(const mir_subject *subject, machine_instruction *reader,
                                    unsigned reg) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, engine_machine_block_of(reader));
  for (machine_instruction *before = reader; pending->len; before = NULL) {
    machine_block *block = g_ptr_array_steal_index(pending, pending->len - 1);
    source found = extend_over_block(subject, block, before, reg);
    if (found == SOURCE_LOST)
      return fail(NEVERC_STATUS_VERIFICATION_FAILED,
                  "%s holds no value for '%s' to read; if any will do, pass undefined(\"%s\")",
                  mir_register_name(subject, reg), mir_quote(reader),
                  mir_register_name(subject, reg));
    if (found == SOURCE_FOUND)
      continue;
    mir_apply((mir_step){MIR_MADE_LIVE, .block = block, .reg = reg});
    machine_block *each = NULL;
    for (unsigned i = 0; (each = engine_machine_predecessor(block, i)); i++)
      g_ptr_array_add(pending, each);
  }
  return OK;
}

static NevercStatus extend_live_ranges(commit *self, machine_instruction *instruction) {
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);) {
    const machine_value *value = &each.value;
    if (mir_is_virtual(value->reg))
      extend_virtual(self, value->reg);
    else if (mir_is_physical(value) && !value->is_def && !value->is_undef &&
             !engine_machine_register_is_reserved(self->subject->function, value->reg))
      TRY(extend_physical(self->subject, instruction, value->reg));
  }
  return OK;
}

static block_change *change_of(commit *self, machine_block *block) {
  if (!g_hash_table_contains(self->blocks, block))
    g_hash_table_insert(self->blocks, block, g_new0(block_change, 1));
  return g_hash_table_lookup(self->blocks, block);
}

static void note_old_write(commit *self, machine_block *block, const machine_value *value) {
  if (mir_is_physical(value) && value->is_def && !value->is_dead)
    engine_target_register_units(self->subject->tables, value->reg,
                                 &change_of(self, block)->rewritten);
}

static void note_step(commit *self, const mir_step *step) {
  const mir_subject *subject = self->subject;
  if (step->kind == MIR_MAY_CLOBBER)
    engine_target_register_units(subject->tables, step->reg, &self->permitted);
  if (step->kind == MIR_REWRITTEN)
    note_old_write(self, step->block, &step->value);
  if (step->kind == MIR_ERASED)
    for (mir_operands each = {.instruction = step->instruction}; mir_next_operand(&each);)
      note_old_write(self, step->block, &each.value);
  if (step->growth)
    change_of(self, step->block)->growth += step->growth;
}

static NevercStatus check_step(commit *self, mir_step step) {
  const mir_subject *subject = self->subject;
  if (!step.instruction || !engine_machine_block_of(step.instruction))
    return OK;
  const block_change *change = change_of(self, step.block);
  if (step.kind != MIR_CLOBBERS)
    return extend_live_ranges(self, step.instruction);
  if (mir_units_hold(subject, &self->permitted, step.reg) ||
      mir_units_hold(subject, &change->rewritten, step.reg))
    return OK;
  const char *name = mir_register_name(subject, step.reg);
  return fail(NEVERC_STATUS_VERIFICATION_FAILED,
              "'%s' overwrites %s, whose value is still needed; take one of free_registers, or "
              "call overwrite(\"%s\") if that is meant",
              mir_quote(step.instruction), name, name);
}

static NevercStatus check_growth(commit *self, machine_block *block) {
  int64_t growth = change_of(self, block)->growth;
  if (growth <= 0)
    return OK;
  return fail(NEVERC_STATUS_VERIFICATION_FAILED,
              "bb.%u would grow by %d bytes after its branches were sized; insert code at "
              "mir.pass.preemit",
              engine_machine_block_number(block), (int)growth);
}

NevercStatus mir_prepare_commit(size_t first) {
  g_autoptr(GHashTable) blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) virtual_registers = g_hash_table_new(NULL, NULL);
  commit self = {mir_current(), blocks, .virtual_registers = virtual_registers};
  size_t limit = mir_step_count();
  for (size_t i = first; i < limit; i++)
    note_step(&self, mir_step_at(i));
  for (size_t i = first; i < limit; i++)
    TRY(check_step(&self, *mir_step_at(i)));
  for (size_t i = first; i < limit; i++)
    if (mir_step_at(i)->growth > 0)
      TRY(check_growth(&self, mir_step_at(i)->block));
  return OK;
}
