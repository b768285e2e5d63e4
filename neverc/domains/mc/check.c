#include "domains/mc/check.h"

#include "domains/mc/machine.h"
#include "domains/target/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct checker {
  machine machine;
  const mc_code *code;
  const char *name;
  bool is_x86;
  // The operands that are part of an x86 address, as bits.
  unsigned in_address;
} checker;

#define REFUSE(self, format, ...)                                                                  \
  fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s: " format, (self)->name __VA_OPT__(, ) __VA_ARGS__)

static target_operand described(const checker *self, unsigned index) {
  return engine_target_describe_operand(self->machine.tables, self->code->opcode, index);
}

static bool takes_register(const checker *self, unsigned index) {
  return described(self, index).register_class >= 0;
}

// An address is a base, a scale, an index, a displacement and a segment.
static NevercStatus check_addresses(checker *self) {
  for (unsigned base = 0; self->is_x86 && base + 4 < self->code->operand_count; base++) {
    if (!takes_register(self, base + 4) || takes_register(self, base + 3) ||
        takes_register(self, base + 1) ||
        !g_str_equal(engine_target_class_name(self->machine.tables,
                                              described(self, base + 4).register_class),
                     "SEGMENT_REG"))
      continue;
    self->in_address |= 0x1fU << base;
    mc_operand scale = self->code->operands[base + 1];
    if (scale.kind != MC_IMMEDIATE ||
        (scale.value != 1 && scale.value != 2 && scale.value != 4 && scale.value != 8))
      return REFUSE(self, "operand %u is a scale, which must be 1, 2, 4 or 8", base + 1);
  }
  return OK;
}

static bool may_be_absent(const checker *self, unsigned index, const char *class_name) {
  if (self->in_address >> index & 1)
    return !g_str_has_prefix(class_name, "VR");
  return described(self, index).in_address && g_str_equal(class_name, "SEGMENT_REG");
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
                    : may_be_absent(self, index, class_name)))
    return REFUSE(self, "operand %u must be a register of the class %s", index, class_name);
  if (expected.tied_to >= 0 && self->code->operands[expected.tied_to].value != given.value)
    return REFUSE(self, "operands %d and %u must be the same register", expected.tied_to, index);
  return OK;
}

static NevercStatus encode(const checker *self, const mc_code *code, GByteArray *bytes,
                           unsigned *fixups) {
  g_autofree char *error = engine_mc_toolkit_encode(self->machine.toolkit, code, bytes, fixups);
  return error ? REFUSE(self, "%s", error) : OK;
}

// AH and its kin do not exist after a REX prefix. Whether there is one shows with AL in their
// place.
static NevercStatus check_high_bytes(const checker *self) {
  static const char *const HIGH[] = {"AH", "BH", "CH", "DH", NULL};
  static const char LEGACY_PREFIXES[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
  const target_tables *tables = self->machine.tables;
  mc_code lowered = *self->code;
  unsigned low = 0, fixups = 0;
  for (mc_operand *each = lowered.operands; each < lowered.operands + lowered.operand_count; each++)
    if (each->kind == MC_REGISTER &&
        g_strv_contains(HIGH, engine_target_register_name(tables, each->value))) {
      TRY(target_find_register(tables, "AL", &low));
      each->value = low;
    }
  if (!low)
    return OK;
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  TRY(encode(self, &lowered, bytes, &fixups));
  g_byte_array_append(bytes, (const uint8_t *)"", 1);
  uint8_t first = bytes->data[strspn((char *)bytes->data, LEGACY_PREFIXES)];
  bool has_rex = (first & 0xf0) == 0x40 || first == 0xd5 || first == 0x62;
  return has_rex ? REFUSE(self, "AH, BH, CH and DH cannot be used with a REX prefix") : OK;
}

// An x86 opcode's first number is the width at which it works, where -1 and 255 can be the same.
static bool same_number(const checker *self, unsigned index, int64_t decoded) {
  int64_t given = self->code->operands[index].value;
  if (given == decoded || !self->is_x86 || (self->in_address >> index & 1))
    return given == decoded;
  // The decoder gives a byte that is never extended as a positive number.
  if (given < 0 && given >= INT8_MIN && decoded == (uint8_t)given)
    return true;
  long width = strtol(self->name + strcspn(self->name, "0123456789"), NULL, 10);
  if (width != 8 && width != 16 && width != 32)
    return false;
  int64_t range = INT64_C(1) << width;
  return given >= -range / 2 && given < range && (given - decoded) % range == 0;
}

static bool survives(const checker *self, unsigned index, const mc_code *decoded,
                     mc_operand other) {
  mc_operand given = self->code->operands[index];
  if ((given.kind == MC_REGISTER) != (other.kind == MC_REGISTER))
    return false;
  if (given.kind != MC_REGISTER)
    return given.kind == MC_EXPRESSION || same_number(self, index, other.value);
  // For some AArch64 opcodes the decoder names a whole vector register in place of its half.
  return given.value == other.value ||
         (!self->is_x86 && decoded->opcode == self->code->opcode &&
          engine_target_register_contains(self->machine.tables, other.value, given.value));
}

// Some opcodes differ from the one they decode as by a tied register. Then only numbers compare.
static NevercStatus compare(const checker *self, const mc_code *decoded) {
  bool same_shape = decoded->operand_count == self->code->operand_count;
  const mc_operand *other = decoded->operands, *end = other + decoded->operand_count;
  for (unsigned index = 0; index < self->code->operand_count; index++) {
    if (!same_shape && self->code->operands[index].kind == MC_REGISTER)
      continue;
    while (!same_shape && other < end && other->kind == MC_REGISTER)
      other++;
    if (other == end || !survives(self, index, decoded, *other))
      return REFUSE(self, "operand %u is out of range, or does not go with the others", index);
    other++;
  }
  return OK;
}

static NevercStatus check_round_trip(const checker *self) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  unsigned fixups = 0, expressions = 0;
  TRY(encode(self, self->code, bytes, &fixups));
  for (unsigned index = 0; index < self->code->operand_count; index++) {
    mc_operand_kind kind = self->code->operands[index].kind;
    if (self->is_x86 && kind != MC_EXPRESSION &&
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
  if (!length)
    return REFUSE(self, "with these operands it is not an instruction of this processor");
  return compare(self, &decoded);
}

NevercStatus mc_check_code(const mc_code *code) {
  checker self = {.code = code};
  TRY(machine_current(&self.machine));
  self.name = engine_target_opcode_name(self.machine.tables, code->opcode);
  self.is_x86 = engine_target_is_x86(self.machine.tables);
  target_opcode opcode = engine_target_describe_opcode(self.machine.tables, code->opcode);
  // EH_RETURN is one too, though LLVM does not mark it.
  if (opcode.is_pseudo || g_str_has_prefix(self.name, "EH_RETURN"))
    return REFUSE(&self, "a pseudo-instruction has no encoding");
  if (code->operand_count != opcode.operand_count)
    return REFUSE(&self, "expected %u operands, got %u", opcode.operand_count, code->operand_count);
  TRY(check_addresses(&self));
  for (unsigned index = 0; index < code->operand_count; index++)
    TRY(check_operand(&self, index));
  if (self.is_x86)
    TRY(check_high_bytes(&self));
  return check_round_trip(&self);
}
