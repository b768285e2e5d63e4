#include "domains/object/code_modes.h"

#include "domains/object/names.h"
#include "domains/target/variant.h"

uint64_t symbol_start(const object_symbol *symbol) {
  unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
  uint64_t value = symbol->entry.st_value;
  if (!(value & 1) || (type != STT_FUNC && type != STT_GNU_IFUNC))
    return value;
  const elf_description *machine = object_description(symbol->file);
  return machine && machine->odd_code_symbol ? value - 1 : value;
}

static const object_symbol *marker_before(const object_section *section, uint64_t offset,
                                          const elf_description *machine) {
  const object_symbol *found = NULL;
  uint64_t place = model_symbol_base(section, STT_NOTYPE) + offset;
  EACH_LIVE (object_symbol, symbol, section->symbols)
    if (symbol->entry.st_value <= place && name_matches(symbol->name, machine->mapping_symbols) &&
        (!found || symbol->entry.st_value >= found->entry.st_value))
      found = symbol;
  return found;
}

// Where the place is not marked as code, it is taken to be in the target's usual instruction set.
unsigned code_mode_bit(const object_section *section, uint64_t offset, const char **marker) {
  const elf_description *machine = object_description(section->file);
  *marker = NULL;
  if (!machine || !machine->code_symbol || !model_is_code(section))
    return 0;
  const object_symbol *found = marker_before(section, offset, machine);
  if (!found || g_str_has_prefix(found->name, "$d")) {
    target_variant variant = target_current_variant();
    *marker = machine->code_symbol(&variant);
  }
  return g_str_has_prefix(*marker ?: found->name, machine->odd_code_symbol);
}
