#include "domains/architecture/architecture.h"

#include <fnmatch.h>

const architecture *const architectures[] = {&x86_64_architecture, &aarch64_architecture,
                                             &i386_architecture};

const architecture *architecture_for_triple(const char *triple) {
  const char *name = engine_target_architecture_name(triple);
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
    if (g_strv_contains(architectures[i]->names, name))
      return architectures[i];
  return NULL;
}

const architecture *architecture_for_elf(uint16_t machine) {
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
    if (architectures[i]->elf->machine == machine)
      return architectures[i];
  return NULL;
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
  for (size_t i = 0; self && i < self->elf->relocation_count; i++)
    if (self->elf->relocations[i].number == type)
      return self->elf->relocations[i].name;
  return "unknown";
}

// This runs for each emitted instruction, and most patterns fail at their first letter.
bool name_matches(const char *name, const char *const *patterns) {
  for (; *patterns; patterns++)
    if ((**patterns == *name || **patterns == '*' || **patterns == '[') &&
        fnmatch(*patterns, name, 0) == 0)
      return true;
  return false;
}

bool opcode_matches(const target_tables *tables, unsigned opcode, const char *const *patterns) {
  return name_matches(engine_target_opcode_name(tables, opcode), patterns);
}

bool may_omit_register(const target_tables *tables, unsigned opcode, unsigned index) {
  const instruction_description *instructions = architecture_of(tables)->instructions;
  return instructions->may_omit_register && instructions->may_omit_register(tables, opcode, index);
}

bool operand_is_register(const target_tables *tables, mc_operand operand, const char *name) {
  return operand.kind == MC_REGISTER &&
         g_str_equal(engine_target_register_name(tables, operand.value), name);
}
