// A changed value flows on through registers and memory, and can become any later address or
// operand. So the whole function loses what it says of its addresses and of overflow.
#include "domains/mir/assumptions.h"

static bool is_used_by_old_code(const mir_subject *subject, unsigned reg, GHashTable *inserted) {
  g_autoptr(GPtrArray) operands = g_ptr_array_new();
  engine_machine_register_operands(subject->function, reg, operands);
  for (unsigned i = 0; i < operands->len; i++)
    if (!g_hash_table_contains(inserted, engine_machine_operand_owner(operands->pdata[i])))
      return true;
  return false;
}

static bool insertion_changes_values(const mir_subject *subject, machine_instruction *instruction,
                                     GHashTable *inserted, GHashTable *seen) {
  if (engine_machine_describe_instruction(instruction).may_store)
    return true;
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);)
    if (each.value.is_def && mir_is_virtual(each.value.reg) &&
        g_hash_table_add(seen, GUINT_TO_POINTER(each.value.reg)) &&
        is_used_by_old_code(subject, each.value.reg, inserted))
      return true;
  return false;
}

// Code that only computes in registers of its own changes nothing that the function's code sees.
static bool change_values(const mir_subject *subject, const mir_step *steps, size_t count) {
  g_autoptr(GHashTable) inserted = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (const mir_step *step = steps; step < steps + count; step++) {
    if (step->kind == MIR_ERASED || step->kind == MIR_REWRITTEN || step->kind == MIR_MAY_CLOBBER)
      return true;
    if (step->kind == MIR_INSERTED)
      g_hash_table_add(inserted, step->instruction);
  }
  for (const mir_step *step = steps; step < steps + count; step++)
    if (step->kind == MIR_INSERTED &&
        insertion_changes_values(subject, step->instruction, inserted, seen))
      return true;
  return false;
}

void mir_drop_assumptions(const mir_subject *subject, const GArray *steps) {
  const mir_step *all = (const mir_step *)steps->data;
  if (!change_values(subject, all, steps->len))
    return;
  engine_machine_drop_assumptions(subject->function);
  for (const mir_step *step = all; step < all + steps->len; step++)
    if (step->kind == MIR_REWRITTEN && engine_machine_block_of(step->instruction))
      engine_machine_forget_address(step->instruction);
}
