#include "domains/object/targets.h"

#include "domains/object/code_modes.h"
#include "domains/object/names.h"
#include "domains/object/records.h"
#include "engine/mc.h"

#include <inttypes.h>
#include <string.h>

static GElf_Half machine_of(const object_relocation *relocation) {
  return relocation->section->file->header.e_machine;
}

static const char *type_of(const object_relocation *relocation) {
  return object_name_of_relocation(machine_of(relocation), relocation->type);
}

static unsigned width_of(const object_relocation *relocation) {
  return object_relocation_width(machine_of(relocation), relocation->type);
}

bool section_has_implicit_addends(const object_section *section) {
  const object_section *table = section->relocation_table;
  const elf_description *machine = object_description(section->file);
  return table ? table->header.sh_type == SHT_REL : machine && machine->implicit_addends;
}

bool relocation_has_implicit_addend(const object_relocation *relocation) {
  return section_has_implicit_addends(relocation->section);
}

// Null if the field cannot be read.
static const implicit_addends *read_field(const object_relocation *relocation, uint32_t *field) {
  const object_section *section = relocation->section;
  const elf_description *machine = object_description(section->file);
  unsigned width = width_of(relocation);
  if (!machine || width > sizeof *field || !model_has_bytes(section, relocation->offset, width))
    return NULL;
  *field = 0;
  memcpy(field, section->data + relocation->offset, width);
  return machine->implicit_addends;
}

NevercStatus relocation_addend(const object_relocation *relocation, int64_t *addend) {
  *addend = relocation->addend;
  if (object_description(relocation->section->file) && !relocation_has_implicit_addend(relocation))
    return OK;
  uint32_t field = 0;
  const implicit_addends *addends = read_field(relocation, &field);
  if (addends && addends->read(type_of(relocation), field, addend))
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT,
              "the addend of the %s at %s+0x%" PRIx64 " cannot be read", type_of(relocation),
              relocation->section->name, relocation->offset);
}

NevercStatus relocation_field_with(const object_relocation *relocation, int64_t addend,
                                   uint32_t *field) {
  const implicit_addends *addends = read_field(relocation, field);
  if (addends && addends->write(type_of(relocation), field, addend))
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT,
              "the %s at %s+0x%" PRIx64 " cannot hold the addend %" PRId64, type_of(relocation),
              relocation->section->name, relocation->offset, addend);
}

bool relocation_is_second_half(const object_relocation *relocation) {
  const elf_description *machine = object_description(relocation->section->file);
  return machine && name_matches(type_of(relocation), machine->second_halves);
}

bool relocation_permits_relaxation(const object_relocation *relocation) {
  const elf_description *machine = object_description(relocation->section->file);
  return machine && machine->relaxation && g_str_equal(type_of(relocation), machine->relaxation);
}

bool relocation_takes_address(const object_relocation *relocation) {
  const object_section *section = relocation->section;
  const elf_description *machine = object_description(section->file);
  bool is_branch =
      machine && model_is_code(section) && name_matches(type_of(relocation), machine->branches);
  return (section->header.sh_flags & SHF_ALLOC) && !section_has_records(section) && !is_branch;
}

// From here on the machine has a description, since the addend could be read.
static bool is_distance(const object_relocation *relocation) {
  return name_matches(type_of(relocation),
                      object_description(relocation->section->file)->distances);
}

// The symbols of a section, by offset.

static int by_value_then_size(const void *left, const void *right) {
  const GElf_Sym *a = &((const object_symbol *)left)->entry;
  const GElf_Sym *b = &((const object_symbol *)right)->entry;
  if (symbol_start(left) != symbol_start(right))
    return symbol_start(left) < symbol_start(right) ? -1 : 1;
  if (a->st_size != b->st_size)
    return a->st_size < b->st_size ? -1 : 1;
  // Of two aliases, the one that was added first is found.
  size_t i = ((const object_symbol *)left)->serial;
  size_t j = ((const object_symbol *)right)->serial;
  return (i < j) - (i > j);
}

static bool is_mapping_symbol(const object_symbol *symbol) {
  return name_matches(symbol->name, object_description(symbol->file)->mapping_symbols);
}

// Removed symbols stay in it, since a plugin may remove a function before it retargets the calls.
static GTree *sorted_symbols(object_section *section) {
  if (!section->sorted_symbols)
    section->sorted_symbols = g_tree_new(by_value_then_size);
  while (section->sorted_symbol_count < section->symbols->len) {
    object_symbol *symbol = section->symbols->pdata[section->sorted_symbol_count++];
    if (!model_is_section_symbol(symbol) && !is_mapping_symbol(symbol))
      g_tree_insert(section->sorted_symbols, symbol, symbol);
  }
  return section->sorted_symbols;
}

// The last symbol that starts at or before the offset.
static object_symbol *symbol_before(object_section *section, uint64_t offset) {
  GTree *tree = sorted_symbols(section);
  const object_symbol key = {.entry = {.st_value = offset, .st_size = UINT64_MAX}};
  GTreeNode *after = g_tree_upper_bound(tree, &key);
  for (GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(tree); node;
       node = g_tree_node_previous(node))
    if (!((object_symbol *)g_tree_node_key(node))->is_rolled_back)
      return g_tree_node_key(node);
  return NULL;
}

// An offset outside the section, as for `array[i - 1]` or a pointer past an array's end, belongs to
// what lies at that edge. A label without a size reaches to the next symbol.
static object_symbol *symbol_at(object_section *section, int64_t offset) {
  uint64_t inside = MIN((uint64_t)MAX(offset, 0), MAX(section->header.sh_size, 1) - 1);
  object_symbol *symbol = symbol_before(section, inside);
  if (symbol && symbol->entry.st_size && inside - symbol_start(symbol) >= symbol->entry.st_size)
    return NULL;
  return symbol;
}

// The origin of a distance: the place that it counts from. The assembler has added the difference
// between the field and its origin to the addend.

// Decodes from `*start`, and leaves that at the instruction which holds the offset.
static bool find_instruction_end(object_section *section, uint64_t offset, uint64_t *start,
                                 uint64_t *end) {
  object_file *file = section->file;
  if (!file->decoder)
    file->decoder = engine_mc_toolkit_new(object_name_of_machine(file), "", "");
  const object_symbol *function = symbol_before(section, offset);
  *start = MAX(*start, function ? function->entry.st_value : 0);
  while (model_has_bytes(section, *start, 1)) {
    size_t length = engine_mc_toolkit_decode(file->decoder, section->data + *start,
                                             section->header.sh_size - *start, &(mc_code){});
    if ((*end = *start + length) > offset)
      return length > 0;
    *start += MAX(length, 1);
  }
  return false;
}

// x86 code counts from the end of the instruction, and a table of distances from its own start.
static void find_origins(object_section *section) {
  bool follows_instruction =
      model_is_code(section) && object_description(section->file)->counts_from_next_instruction;
  g_autoptr(GPtrArray) relocations = model_relocations_by_offset(section);
  const object_relocation *previous = NULL;
  uint64_t instruction = 0;
  for (size_t i = 0; i < relocations->len; i++) {
    object_relocation *relocation = relocations->pdata[i];
    if (!is_distance(relocation))
      continue;
    uint64_t origin = relocation->offset;
    if (follows_instruction && !find_instruction_end(section, origin, &instruction, &origin))
      origin = relocation->offset + width_of(relocation);
    if (!follows_instruction && previous &&
        previous->offset + width_of(previous) == relocation->offset)
      origin = previous->origin;
    if (!relocation->has_origin)
      relocation->origin = origin;
    relocation->has_origin = true;
    previous = relocation;
  }
}

static bool starts_at(const object_symbol *symbol, int64_t offset) {
  return symbol && symbol_start(symbol) == (uint64_t)offset;
}

// Sets `offset` to the place in the section that the relocation points at.
static object_symbol *find_target(object_relocation *relocation, int64_t addend, int64_t *offset) {
  object_section *section = relocation->symbol->section;
  *offset = addend;
  if (!is_distance(relocation))
    return symbol_at(section, addend);
  if (!relocation->has_origin)
    find_origins(relocation->section);
  *offset = (int64_t)((uint64_t)addend + relocation->origin - relocation->offset);
  object_symbol *target = symbol_at(section, *offset);
  if (model_is_code(relocation->section))
    return target;
  // The entries of a table may just as well each count from themselves.
  object_symbol *other = symbol_at(section, addend);
  if (other == target)
    return target;
  if (starts_at(other, addend) == starts_at(target, *offset))
    return NULL;
  return starts_at(other, addend) ? other : target;
}

object_symbol *relocation_target(object_relocation *relocation) {
  object_symbol *symbol = relocation->symbol;
  if (!symbol || !model_is_section_symbol(symbol))
    return symbol;
  int64_t addend = 0;
  if (model_is_linked(symbol->file) || relocation_addend(relocation, &addend) != OK)
    return NULL;
  return find_target(relocation, addend, &(int64_t){0});
}

NevercStatus relocation_target_start(object_relocation *relocation, uint64_t *start) {
  *start = 0;
  if (!relocation->symbol || !model_is_section_symbol(relocation->symbol))
    return OK;
  const object_section *section = relocation->symbol->section;
  int64_t addend = 0;
  TRY(relocation_addend(relocation, &addend));
  // The linker finds a merged string or constant by the addend alone, so that holds nothing else.
  if (section->header.sh_flags & SHF_MERGE) {
    *start = addend;
    return OK;
  }
  int64_t offset = 0;
  const object_symbol *target = find_target(relocation, addend, &offset);
  if (target)
    *start = addend & 1 ? target->entry.st_value : symbol_start(target);
  else if (offset != 0)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "the relocation at %s+0x%" PRIx64 " refers to %s%+" PRId64
                ", and no symbol tells where its target starts; add a local symbol there, or "
                "replace the relocation with add_relocation",
                relocation->section->name, relocation->offset, section->name, offset);
  return OK;
}
