#include "domains/architecture/architecture.h"

#include <fnmatch.h>

const architecture *const architectures[] = {
    &x86_64_architecture,  &aarch64_architecture, &i386_architecture,   &arm_architecture,
    &riscv32_architecture, &riscv64_architecture, &wasm32_architecture, &wasm64_architecture};

const architecture *architecture_for_triple(const char *triple) {
  const char *name = engine_target_architecture_name(triple);
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
    if (g_strv_contains(architectures[i]->names, name))
      return architectures[i];
  return NULL;
}

// The class only chooses among those of one machine: x32 has x86-64's in 32-bit files.
const architecture *architecture_for_elf(uint16_t machine, uint8_t class) {
  const architecture *found = NULL;
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++) {
    const elf_description *elf = architectures[i]->elf;
    if (elf && elf->machine == machine && (!found || elf->class == class))
      found = architectures[i];
  }
  return found;
}

const target_tables *target_tables_for(const char *triple) {
  static target_tables *known[ARCHITECTURE_COUNT];
  const architecture *found = architecture_for_triple(triple);
  if (!found)
    return NULL;
  target_tables **tables = &known[architecture_index(found)];
  if (g_once_init_enter(tables))
    g_once_init_leave(tables,
                      engine_target_tables_new(triple, found, found->instructions->encoding_flags));
  return *tables;
}

const architecture *architecture_of(const target_tables *tables) {
  return engine_target_architecture(tables);
}

size_t architecture_index(const architecture *self) {
  size_t index = 0;
  while (index + 1 < ARCHITECTURE_COUNT && architectures[index] != self)
    index++;
  return index;
}

const char *architecture_relocation_name(const architecture *self, uint32_t type) {
  for (size_t i = 0; self && self->elf && i < self->elf->relocation_count; i++)
    if (self->elf->relocations[i].number == type)
      return self->elf->relocations[i].name;
  return "unknown";
}

// This runs for each emitted instruction, and most patterns fail at their first letter.
bool name_matches(const char *name, const char *const *patterns) {
  for (; patterns && *patterns; patterns++)
    if ((**patterns == *name || **patterns == '*' || **patterns == '[') &&
        fnmatch(*patterns, name, 0) == 0)
      return true;
  return false;
}

bool opcode_matches(const target_tables *tables, unsigned opcode, const char *const *patterns) {
  return name_matches(engine_target_opcode_name(tables, opcode), patterns);
}

// A later mention of a feature overrides an earlier one.
bool variant_has_feature(const target_variant *variant, const char *feature) {
  g_auto(GStrv) all = g_strsplit(variant->features, ",", 0);
  bool is_on = false;
  for (char **each = all; *each; each++)
    if (**each && g_str_equal(*each + 1, feature))
      is_on = **each == '+';
  return is_on;
}

target_operand describe_operand_of(const target_tables *tables, unsigned opcode, unsigned index) {
  const instruction_description *instructions = architecture_of(tables)->instructions;
  index = MIN(index, engine_target_describe_opcode(tables, opcode).operand_count - 1);
  target_operand operand = engine_target_describe_operand(tables, opcode, index);
  const char *class = operand.register_class < 0 && instructions->hidden_class
                          ? instructions->hidden_class(tables, opcode, index)
                          : NULL;
  if (class) {
    operand.kind = TARGET_OPERAND_REGISTER;
    do
      operand.register_class++;
    while (!g_str_equal(engine_target_class_name(tables, operand.register_class), class));
  }
  return operand;
}

bool has_register_list(const target_tables *tables, unsigned opcode) {
  return opcode_matches(tables, opcode, architecture_of(tables)->instructions->register_lists);
}

// The code generator leaves a return's value among its operands, where it has no effect.
unsigned count_operands(const target_tables *tables, const mc_code *code) {
  unsigned described = engine_target_describe_opcode(tables, code->opcode).operand_count;
  return code->operand_count <= described || has_register_list(tables, code->opcode)
             ? code->operand_count
             : described;
}

bool opcode_has_flag(const target_tables *tables, unsigned opcode, const char *flag) {
  for (uint64_t bits = engine_target_describe_opcode(tables, opcode).flags; bits; bits &= bits - 1)
    if (g_strcmp0(engine_target_opcode_flag_name(__builtin_ctzll(bits)), flag) == 0)
      return true;
  return false;
}

bool code_has_flag(const target_tables *tables, const mc_code *code, const char *flag) {
  const instruction_description *instructions = architecture_of(tables)->instructions;
  const char *role = instructions->control_flow ? instructions->control_flow(tables, code) : NULL;
  if (role && g_strv_contains(NAMES("call", "return", "branch"), flag))
    return g_str_equal(role, flag);
  return opcode_has_flag(tables, code->opcode, flag);
}

bool may_omit_register(const target_tables *tables, unsigned opcode, unsigned index) {
  const instruction_description *instructions = architecture_of(tables)->instructions;
  return instructions->may_omit_register && instructions->may_omit_register(tables, opcode, index);
}

bool operand_is_register(const target_tables *tables, mc_operand operand, const char *name) {
  return operand.kind == MC_REGISTER &&
         g_str_equal(engine_target_register_name(tables, operand.value), name);
}
