#include "domains/mc/check.h"

#include "domains/mc/machine.h"
#include "domains/target/names.h"

typedef struct checker {
  machine machine;
  const mc_code *code;
  const char *name;
  const instruction_description *rules;
} checker;

#define REFUSE(self, format, ...)                                                                  \
  fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s: " format, (self)->name __VA_OPT__(, ) __VA_ARGS__)

static target_operand described(const checker *self, unsigned index) {
  return describe_operand_of(self->machine.tables, self->code->opcode, index);
}

static NevercStatus check_operand(const checker *self, unsigned index) {
  const target_tables *tables = self->machine.tables;
  target_operand expected = described(self, index);
  mc_operand given = self->code->operands[index];
  if (expected.register_class < 0)
    return given.kind == MC_REGISTER
               ? REFUSE(self, "operand %u must be a number or an expression", index)
               : OK;
  const char *class_name = engine_target_class_name(tables, expected.register_class);
  if (given.kind != MC_REGISTER ||
      !(given.value ? engine_target_class_contains(tables, expected.register_class, given.value)
                    : may_omit_register(tables, self->code->opcode, index)))
    return REFUSE(self, "operand %u must be a register of the class %s", index, class_name);
  if (expected.tied_to >= 0 && self->code->operands[expected.tied_to].value != given.value)
    return REFUSE(self, "operands %d and %u must be the same register", expected.tied_to, index);
  return OK;
}

static bool is_same_number(const checker *self, unsigned index, int64_t decoded) {
  return self->code->operands[index].value == decoded ||
         (self->rules->is_same_number &&
          self->rules->is_same_number(self->machine.tables, self->code, index, decoded));
}

static bool decodes_unchanged(const checker *self, unsigned index, const mc_code *decoded,
                              mc_operand other) {
  mc_operand given = self->code->operands[index];
  if ((given.kind == MC_REGISTER) != (other.kind == MC_REGISTER))
    return false;
  if (given.kind != MC_REGISTER)
    return given.kind == MC_EXPRESSION || is_same_number(self, index, other.value);

  return given.value == other.value ||
         (self->rules->decodes_whole_registers && decoded->opcode == self->code->opcode &&
          engine_target_register_contains(self->machine.tables, other.value, given.value));
}

// Some opcodes decode as another one, which has a tied register operand more or less. Then only the
// operands that are not registers are compared.
static NevercStatus compare(const checker *self, const mc_code *decoded) {
  bool same_shape = decoded->operand_count == self->code->operand_count;
  const mc_operand *other = decoded->operands, *end = other + decoded->operand_count;
  for (unsigned index = 0; index < self->code->operand_count; index++) {
    if (!same_shape && self->code->operands[index].kind == MC_REGISTER)
      continue;
    while (!same_shape && other < end && other->kind == MC_REGISTER)
      other++;
    if (other == end || !decodes_unchanged(self, index, decoded, *other))
      return REFUSE(self, "operand %u is out of range, or does not go with the others", index);
    other++;
  }
  return OK;
}

static NevercStatus check_round_trip(const checker *self) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  unsigned fixups = 0, expressions = 0;
  g_autofree char *error =
      engine_mc_toolkit_encode(self->machine.toolkit, self->code, bytes, &fixups);
  if (error)
    return REFUSE(self, "%s", error);
  for (unsigned index = 0; index < self->code->operand_count; index++) {
    mc_operand_kind kind = self->code->operands[index].kind;
    if (self->rules->decodes_distances && kind != MC_EXPRESSION &&
        described(self, index).kind == TARGET_OPERAND_LABEL)
      return REFUSE(self, "operand %u must be an expression", index);
    expressions += kind == MC_EXPRESSION;
  }
  if (expressions > fixups)
    return REFUSE(self, "an expression stands where only a number can");
  // A prefix may decode as an instruction of its own.
  mc_code decoded = {};
  size_t at = 0, length = 0;
  do
    length = engine_mc_toolkit_decode(self->machine.toolkit, bytes->data + at, bytes->len - at,
                                      &decoded);
  while (length && (at += length) < bytes->len);
  if (!length || (self->rules->decodes_exactly &&
                  (decoded.opcode != self->code->opcode || length != bytes->len ||
                   decoded.operand_count != self->code->operand_count)))
    return REFUSE(self, "with these operands it is not an instruction of this processor");
  return compare(self, &decoded);
}

NevercStatus mc_check_code(const mc_code *code) {
  checker self = {.code = code};
  TRY(machine_current(&self.machine));
  self.name = engine_target_opcode_name(self.machine.tables, code->opcode);
  self.rules = instructions_of(self.machine.tables);
  target_opcode opcode = engine_target_describe_opcode(self.machine.tables, code->opcode);
  if (self.rules->reserved_opcodes)
    return REFUSE(&self, "on this target an instruction has no encoding apart from its function");
  // LLVM does not mark EH_RETURN as the pseudo-instruction that it is.
  if (opcode.is_pseudo || g_str_has_prefix(self.name, "EH_RETURN"))
    return REFUSE(&self, "a pseudo-instruction has no encoding");
  if (code->operand_count < opcode.operand_count ||
      code->operand_count != count_operands(self.machine.tables, code))
    return REFUSE(&self, "expected %u operands, got %u", opcode.operand_count, code->operand_count);

  for (unsigned index = 0; index < code->operand_count; index++)
    TRY(check_operand(&self, index));
  g_autofree char *problem =
      self.rules->find_problem
          ? self.rules->find_problem(self.machine.tables, self.machine.toolkit, code)
          : NULL;
  return problem ? REFUSE(&self, "%s", problem) : check_round_trip(&self);
}
