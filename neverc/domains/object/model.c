#include "domains/object/model.h"

#include "domains/object/foreign.h"
#include "domains/object/records.h"
#include "engine/mc.h"

#include <string.h>

static GHashTable *new_name_index(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void free_section(void *pointer) {
  object_section *section = pointer;
  g_ptr_array_unref(section->symbols);
  g_ptr_array_unref(section->relocations);
  g_ptr_array_unref(section->dependents);
  g_clear_pointer(&section->sorted_symbols, g_tree_unref);
  g_free(section);
}

static void free_symbol(void *symbol) {
  g_slist_free(((object_symbol *)symbol)->records);
  g_free(symbol);
}

object_file *model_new(const GElf_Ehdr *header) {
  object_file *file = g_new(object_file, 1);
  *file = (object_file){.header = *header,
                        .segments = g_array_new(false, false, sizeof(GElf_Phdr)),
                        .sections = g_ptr_array_new_with_free_func(free_section),
                        .symbols = g_ptr_array_new_with_free_func(free_symbol),
                        .dynamic_symbols = g_ptr_array_new_with_free_func(free_symbol),
                        .sections_by_name = new_name_index(),
                        .symbols_by_name = new_name_index(),
                        .memory = g_ptr_array_new_with_free_func(g_free)};
  return file;
}

void model_free(object_file *file) {
  g_hash_table_unref(file->sections_by_name);
  g_hash_table_unref(file->symbols_by_name);
  g_array_unref(file->segments);
  g_ptr_array_unref(file->sections);
  g_ptr_array_unref(file->symbols);
  g_ptr_array_unref(file->dynamic_symbols);
  g_ptr_array_unref(file->memory);
  g_clear_pointer(&file->decoder, engine_mc_toolkit_free);
  g_bytes_unref(file->source);
  g_free(file);
}

const char *model_format(const object_file *file) {
  return file->foreign ? file->foreign->name : FORMAT_ELF;
}

void *model_allocate(object_file *file, size_t size) {
  void *memory = g_malloc0(MAX(size, 1));
  g_ptr_array_add(file->memory, memory);
  return memory;
}

const char *model_keep_string(object_file *file, const char *text) {
  char *copy = g_strdup(text);
  g_ptr_array_add(file->memory, copy);
  return copy;
}

void model_index_name(GHashTable *index, const char *name, void *part) {
  GPtrArray *same_name = g_hash_table_lookup(index, name);
  if (!same_name)
    g_hash_table_insert(index, (char *)name, same_name = g_ptr_array_sized_new(1));
  g_ptr_array_add(same_name, part);
}

object_section *model_add_section(object_file *file, const char *name, GElf_Shdr header) {
  object_section *section = g_new(object_section, 1);
  *section = (object_section){.file = file,
                              .name = model_keep_string(file, name),
                              .header = header,
                              .symbols = g_ptr_array_new(),
                              .relocations = g_ptr_array_new_with_free_func(g_free),
                              .dependents = g_ptr_array_new()};
  g_ptr_array_add(file->sections, section);
  model_index_name(file->sections_by_name, section->name, section);
  return section;
}

object_symbol *model_add_symbol(object_file *file, object_symbol symbol) {
  symbol.file = file;
  symbol.serial = file->symbols->len;
  symbol.name = model_keep_string(file, symbol.name);
  object_symbol *added = g_memdup2(&symbol, sizeof symbol);
  g_ptr_array_add(symbol.dynamic ? file->dynamic_symbols : file->symbols, added);
  if (symbol.section && !symbol.dynamic)
    g_ptr_array_add(symbol.section->symbols, added);
  if (*symbol.name)
    model_index_name(file->symbols_by_name, symbol.name, added);
  return added;
}

object_relocation *model_add_relocation(object_relocation relocation) {
  object_relocation *added = g_memdup2(&relocation, sizeof relocation);
  g_ptr_array_add(relocation.section->relocations, added);
  model_index_relocation(added);
  return added;
}

void model_index_relocation(object_relocation *relocation) {
  if (relocation->symbol && section_has_records(relocation->section))
    relocation->symbol->records = g_slist_prepend(relocation->symbol->records, relocation);
}

void model_copy_contents(object_section *section, const void *data) {
  size_t size = section->header.sh_size;
  section->data = model_allocate(section->file, size);
  section->capacity = MAX(size, 1);
  if (size)
    memcpy(section->data, data, size);
}

bool model_has_bytes(const object_section *section, uint64_t offset, uint64_t size) {
  const GElf_Shdr *header = &section->header;
  return section->data && !(header->sh_flags & SHF_COMPRESSED) && offset <= header->sh_size &&
         size <= header->sh_size - offset;
}

uint32_t model_word_at(const object_section *section, uint64_t offset) {
  uint32_t word = 0;
  if (model_has_bytes(section, offset, sizeof word))
    memcpy(&word, section->data + offset, sizeof word);
  return word;
}

static int by_offset(const void *left, const void *right) {
  uint64_t a = (*(object_relocation *const *)left)->offset;
  uint64_t b = (*(object_relocation *const *)right)->offset;
  return (a > b) - (a < b);
}

void model_sort_relocations(object_section *section) {
  if (section->sorted_relocation_count != section->relocations->len)
    g_ptr_array_sort(section->relocations, by_offset);
  section->sorted_relocation_count = section->relocations->len;
}

GPtrArray *model_relocations_by_offset(const object_section *section) {
  GPtrArray *copy = g_ptr_array_new();
  g_ptr_array_extend(copy, section->relocations, NULL, NULL);
  g_ptr_array_sort(copy, by_offset);
  return copy;
}

object_section *model_find_section(const object_file *file, const char *name) {
  g_autofree char *segment = foreign_take_segment(file, &name);
  const GPtrArray *same_name = g_hash_table_lookup(file->sections_by_name, name);
  if (!same_name)
    return NULL;
  EACH_LIVE (object_section, section, same_name)
    if (g_str_equal(section->name, name) && (!segment || g_strcmp0(segment, section->segment) == 0))
      return section;
  return NULL;
}

object_symbol *model_find_symbol(const object_file *file, const char *name) {
  const GPtrArray *same_name = g_hash_table_lookup(file->symbols_by_name, name);
  if (!same_name)
    return NULL;
  object_symbol *found = NULL;
  EACH_LIVE (object_symbol, symbol, same_name) {
    if (!g_str_equal(symbol->name, name))
      continue;
    if (!symbol->dynamic)
      return symbol;
    found = found ?: symbol;
  }
  return found;
}

const char *model_symbol_name(const object_symbol *symbol) {
  return model_is_section_symbol(symbol) ? symbol->section->name : symbol->name;
}

uint64_t model_symbol_base(const object_section *section, unsigned symbol_type) {
  const GArray *segments = section->file->segments;
  for (size_t i = 0; symbol_type == STT_TLS && i < segments->len; i++)
    if (g_array_index(segments, GElf_Phdr, i).p_type == PT_TLS)
      return section->header.sh_addr - g_array_index(segments, GElf_Phdr, i).p_vaddr;
  return model_is_linked(section->file) ? section->header.sh_addr : 0;
}

bool model_is_table(const object_section *section) {
  const object_file *file = section->file;
  if (file->foreign)
    return section->header.sh_type == SHT_NULL;
  const object_section *symbols = file->symbol_table;
  return section == file->section_names || section == symbols ||
         section == file->extended_indexes || (symbols && section == symbols->link) ||
         section->header.sh_type == SHT_GROUP ||
         (section->info && section->info->relocation_table == section) ||
         (section->header.sh_type == SECTION_TYPE_ADDRSIG && symbols && section->link == symbols);
}
