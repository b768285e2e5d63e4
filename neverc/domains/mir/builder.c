// Transactions on a machine function, and the edits that they make.
#include "domains/mir/journal.h"
#include "domains/mir/liveness.h"
#include "domains/mir/protected_code.h"
#include "domains/mir/signatures.h"
#include "domains/target/names.h"
#include "domains/target/registers.h"
#include "host/transaction.h"
#include "slots/mir.h"

enum { MAX_SLOT_SIZE = 1 << 24, MAX_SLOT_ALIGNMENT = 16 };

struct machine_builder {
  transaction transaction;
  size_t first_step;
  // The position: before this instruction, or with null at the block's end.
  machine_block *block;
  machine_instruction *before;
};

static bool has_changes(const transaction *base) {
  return mir_step_count() != ((const struct machine_builder *)base)->first_step;
}

static NevercStatus verify(transaction *base) {
  const struct machine_builder *self = (struct machine_builder *)base;
  if (base->outer || !has_changes(base))
    return OK;
  TRY(mir_prepare_commit(self->first_step));
  return mir_verify_commit();
}

static void ended(transaction *base, bool committed) {
  if (!committed)
    mir_rewind(((struct machine_builder *)base)->first_step);
}

NevercStatus mir_edit(machine_function_ref, machine_builder_ref *builder) {
  static const transaction_type type = {sizeof(struct machine_builder), verify, ended, has_changes};
  *builder = transaction_begin(&type);
  (*builder)->first_step = mir_step_count();
  return OK;
}

NevercStatus mir_commit(machine_builder_ref builder) {
  return transaction_commit(&builder->transaction);
}

NevercStatus mir_rollback(machine_builder_ref builder) {
  return transaction_rollback(&builder->transaction);
}

static NevercStatus position(machine_builder_ref builder, machine_block *block,
                             machine_instruction *before) {
  TRY(transaction_require(&builder->transaction));
  builder->block = block;
  builder->before = mir_safe_position(mir_current(), block, before);
  return OK;
}

NevercStatus mir_position_before(machine_builder_ref builder, machine_instruction_ref instruction) {
  return position(builder, engine_machine_block_of(instruction), instruction);
}

NevercStatus mir_position_after(machine_builder_ref builder, machine_instruction_ref instruction) {
  machine_block *block = engine_machine_block_of(instruction);
  // The notes for the unwinder that follow an instruction must take effect at once.
  machine_instruction *next = engine_machine_next(block, instruction);
  while (next && (engine_machine_describe_instruction(next).is_unwind_note ||
                  mir_is_landing_pad(mir_current(), next)))
    next = engine_machine_next(block, next);
  return position(builder, block, next);
}

static bool must_lead(machine_instruction *instruction) {
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  return facts.is_phi || facts.is_label || mir_is_landing_pad(mir_current(), instruction);
}

NevercStatus mir_position_at_start(machine_builder_ref builder, machine_block_ref block) {
  machine_instruction *first = engine_machine_next(block, NULL);
  while (first && must_lead(first))
    first = engine_machine_next(block, first);
  return position(builder, block, first);
}

static bool follows_terminator(machine_block *block, machine_instruction *before) {
  machine_instruction *previous = engine_machine_previous(block, before);
  return previous && engine_machine_describe_instruction(previous).is_terminator;
}

NevercStatus mir_position_at_end(machine_builder_ref builder, machine_block_ref block) {
  machine_instruction *before = NULL;
  while (follows_terminator(block, before))
    before = engine_machine_previous(block, before);
  return position(builder, block, before);
}

static NevercStatus check_position(machine_builder_ref builder) {
  TRY(transaction_require(&builder->transaction));
  const char *problem = NULL;
  if (!builder->block)
    problem = "the builder has no position yet; call position_before or one of its kin";
  else if (builder->before && !engine_machine_block_of(builder->before))
    problem = "the instruction at the builder's position has been erased";
  else if (follows_terminator(builder->block, builder->before))
    problem = "nothing can be inserted after a branch or return";
  else if (builder->before && engine_machine_describe_instruction(builder->before).is_phi)
    problem = "nothing can be inserted before a PHI; use position_at_start";
  else if (mir_is_in_conditional_block(mir_current(), builder->block, builder->before))
    problem = "nothing can be inserted into a block of conditional instructions";
  else if (builder->before && mir_is_landing_pad(mir_current(), builder->before))
    problem =
        "indirect branches must land on this instruction; use position_at_start or position_after";
  return problem ? fail(NEVERC_STATUS_INVALID_STATE, "%s", problem) : OK;
}

// Leaves a note for the commit if the write destroys a needed value.
static void note_clobber(machine_instruction *instruction, const machine_value *value) {
  mir_subject *subject = mir_current();
  if (!mir_is_physical(value) || !value->is_def ||
      engine_machine_register_is_constant(subject->function, value->reg))
    return;
  machine_block *block = engine_machine_block_of(instruction);
  if (engine_machine_register_is_reserved(subject->function, value->reg) ||
      mir_is_live(subject, block, engine_machine_next(block, instruction), value->reg))
    mir_apply((mir_step){MIR_CLOBBERS, instruction, block, .reg = value->reg});
}

static void place(machine_builder_ref builder, machine_instruction *instruction) {
  engine_machine_adopt_location(instruction, builder->block, builder->before);
  mir_apply((mir_step){MIR_INSERTED, instruction, builder->block, .before = builder->before});
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);)
    note_clobber(instruction, &each.value);
}

// LLVM deletes an instruction that has no effect, such as a no-op, while registers are virtual. It
// keeps one that is said to write a reserved register, so it gets one that no code reads.
static void keep_from_deletion(const mir_subject *subject, machine_instruction *instruction) {
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  if (facts.has_side_effects ||
      !engine_machine_describe_function(subject->function).has_virtual_registers)
    return;
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);)
    if (each.value.is_def)
      return;
  const char *unread = architecture_of(subject->tables)->registers->unread;
  engine_machine_add_implicit_definition(subject->function, instruction,
                                         register_named(subject->tables, unread));
}

static NevercStatus fit_operands(const mir_subject *subject, unsigned opcode,
                                 machine_operand_list operands, machine_value *values) {
  for (unsigned i = 0; i < operands.count; i++) {
    values[i] = engine_machine_read(operands.items[i]);
    TRY(mir_fit_operand(subject, opcode, i, &values[i]));
    // A symbol that is taken from one of the function's instructions repeats that access.
    if (!engine_machine_operand_owner(operands.items[i]))
      TRY(mir_check_access(subject, opcode, &values[i]));
  }
  return mir_check_operands(subject, opcode, values);
}

// A refused edit leaves nothing behind, not even a narrowed register class.
static NevercStatus or_rewind(size_t first_step, NevercStatus status) {
  if (status != OK)
    mir_rewind(first_step);
  return status;
}

NevercStatus mir_insert(machine_builder_ref builder, const char *opcode,
                        machine_operand_list operands, machine_instruction_ref *instruction) {
  const mir_subject *subject = mir_current();
  unsigned number = 0;
  TRY(check_position(builder));
  TRY(target_find_opcode(subject->tables, opcode, &number));
  TRY(mir_check_opcode(subject, number));
  unsigned count = engine_target_describe_opcode(subject->tables, number).operand_count;
  if (operands.count != count)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s takes %u operands%s%s; got %zu", opcode, count,
                count ? ": " : "", mir_describe_operands(subject, number), operands.count);
  machine_value *values = result_alloc(count * sizeof *values);
  size_t first_step = mir_step_count();
  TRY(or_rewind(first_step, fit_operands(subject, number, operands, values)));
  *instruction = engine_machine_make_instruction(subject->function, number, values, count);
  place(builder, *instruction);
  keep_from_deletion(subject, *instruction);
  return OK;
}

machine_instruction *mir_make_assembly(machine_function *function, const char *text,
                                       const unsigned *clobbers, size_t count) {
  // To LLVM a dollar sign begins a reference to an operand.
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "$", "$$", 0);
  return engine_machine_make_assembly(function, escaped->str, clobbers, count);
}

NevercStatus mir_insert_assembly(machine_builder_ref builder, const char *text,
                                 string_list clobbers, machine_instruction_ref *instruction) {
  const mir_subject *subject = mir_current();
  TRY(check_position(builder));
  unsigned *registers = result_alloc(clobbers.count * sizeof *registers);
  for (size_t i = 0; i < clobbers.count; i++)
    TRY(mir_find_physical(subject, clobbers.items[i], &registers[i]));
  *instruction = mir_make_assembly(subject->function, text, registers, clobbers.count);
  place(builder, *instruction);
  return OK;
}

static NevercStatus check_changeable(machine_instruction *instruction, bool is_erasing) {
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  const char *reason = NULL;
  if (facts.is_meta || facts.is_bundle || facts.is_phi || (facts.is_assembly && !is_erasing))
    reason = "LLVM relies on its exact form";
  else if (facts.in_prologue || facts.in_epilogue)
    reason = "the unwind tables describe it";
  else if (facts.is_terminator ? is_erasing || !facts.is_call : is_erasing && facts.is_call)
    reason = "it is control flow, which only an IR pass can change";
  reason = reason ?: mir_protection_of(mir_current(), instruction);
  if (!reason)
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "cannot %s '%s': %s", is_erasing ? "erase" : "change",
              mir_quote(instruction), reason);
}

NevercStatus mir_erase(machine_builder_ref builder, machine_instruction_ref instruction) {
  TRY(transaction_require(&builder->transaction));
  TRY(check_changeable(instruction, true));
  machine_block *block = engine_machine_block_of(instruction);
  if (builder->before == instruction)
    builder->before = engine_machine_next(block, instruction);
  mir_apply((mir_step){MIR_ERASED, instruction, block,
                       .before = engine_machine_following(block, instruction)});
  return OK;
}

// The description of a pseudo-instruction does not say which values its expansion can take.
static NevercStatus fit_pseudo_immediate(const mir_subject *subject,
                                         machine_instruction *instruction) {
  const char *opcode = mir_opcode_name(subject, instruction);
  if (g_str_equal(opcode, "G_CONSTANT") ||
      g_strv_contains(architecture_of(subject->tables)->back_end->constant_loads, opcode))
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT,
              "the immediates of the pseudo-instruction %s cannot be checked; replace it instead",
              opcode);
}

static NevercStatus fit_replacement(const mir_subject *subject, machine_instruction *instruction,
                                    unsigned index, machine_value *value) {
  unsigned opcode = engine_machine_opcode(instruction);
  target_opcode description = engine_target_describe_opcode(subject->tables, opcode);
  TRY(check_index("index", index, description.operand_count));
  machine_value *values = result_alloc(description.operand_count * sizeof *values);
  for (unsigned i = 0; i < description.operand_count; i++)
    values[i] = engine_machine_read(engine_machine_operand_at(instruction, i));
  machine_kind kind = values[index].kind;
  if (kind > MACHINE_SYMBOL)
    return bad_argument("index", "that of a register, an immediate or a symbol", "that of a %s",
                        mir_kind_name(kind));
  if (value->kind != kind)
    return bad_argument("operand", mir_kind_name(kind), "%s", mir_kind_name(value->kind));
  if (kind == MACHINE_SYMBOL) {
    value->target_flags = values[index].target_flags;
    return mir_check_symbol_change(subject, instruction, &values[index], value);
  }
  if (kind == MACHINE_IMMEDIATE && description.is_pseudo)
    return fit_pseudo_immediate(subject, instruction);
  TRY(mir_fit_operand(subject, opcode, index, value));
  values[index] = *value;
  return mir_check_operands(subject, opcode, values);
}

NevercStatus mir_set_operand(machine_builder_ref builder, machine_instruction_ref instruction,
                             uint32_t index, machine_operand_ref operand) {
  TRY(transaction_require(&builder->transaction));
  TRY(check_changeable(instruction, false));
  machine_value value = engine_machine_read(operand);
  size_t first_step = mir_step_count();
  TRY(or_rewind(first_step, fit_replacement(mir_current(), instruction, index, &value)));
  mir_apply((mir_step){MIR_REWRITTEN, instruction, engine_machine_block_of(instruction),
                       .operand = engine_machine_operand_at(instruction, index), .value = value});
  note_clobber(instruction, &value);
  return OK;
}

NevercStatus mir_overwrite(machine_builder_ref builder, const char *name) {
  TRY(transaction_require(&builder->transaction));
  unsigned reg = 0;
  TRY(target_find_register(mir_current()->tables, name, &reg));
  mir_apply((mir_step){MIR_MAY_CLOBBER, .reg = reg});
  return OK;
}

NevercStatus mir_create_register(machine_builder_ref builder, const char *like, NevercName *name) {
  const mir_subject *subject = mir_current();
  TRY(transaction_require(&builder->transaction));
  if (!engine_machine_describe_function(subject->function).has_virtual_registers)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "registers have been allocated; take one of an instruction's free_registers");
  unsigned model = 0;
  unsigned reg = 0;
  if (*like == '%') {
    TRY(mir_find_register(subject, like, &model));
    reg = engine_machine_clone_register(subject->function, model);
  } else {
    TRY(target_find_class(subject->tables, like, &model));
    reg = mir_can_allocate(subject, model)
              ? engine_machine_create_register(subject->function, model)
              : 0;
  }
  if (!reg)
    return bad_argument("like", "a class with registers to allocate", "%s", like);
  *name = mir_register_name(subject, reg);
  return OK;
}

NevercStatus mir_create_stack_slot(machine_builder_ref builder, uint32_t size, uint32_t alignment,
                                   machine_operand_ref *slot) {
  machine_function *function = mir_current()->function;
  TRY(transaction_require(&builder->transaction));
  if (engine_machine_describe_function(function).frame_is_final)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "the frame has been laid out; add to it at mir.pass.post_regalloc or earlier");
  if (size == 0 || size > MAX_SLOT_SIZE)
    return bad_argument("size", "1 to 16777216 bytes", "%u", size);
  if (alignment == 0 || MAX_SLOT_ALIGNMENT % alignment != 0)
    return bad_argument("alignment", "1, 2, 4, 8 or 16", "%u", alignment);
  int index = engine_machine_create_stack_object(function, size, alignment);
  mir_apply((mir_step){MIR_ADDED_SLOT, .number = index});
  *slot =
      engine_machine_make_operand(function, &(machine_value){MACHINE_STACK_SLOT, .number = index});
  return OK;
}
