// Numbers the sections and symbols of an edited file, rebuilds its tables and assigns file offsets.
#include "domains/object/layout.h"

#include "domains/object/foreign.h"
#include "domains/object/notes.h"
#include "domains/object/records.h"
#include "domains/object/targets.h"

#include <string.h>

static bool is_64_bit(const object_file *file) {
  return file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

#define ENTRY_SIZE(file, type) (is_64_bit(file) ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

static void append(GByteArray *table, const void *data, size_t size) {
  g_byte_array_append(table, data, size);
}

static void append_word(GByteArray *table, Elf32_Word word) {
  append(table, &word, sizeof word);
}

static object_section *add_table(object_file *file, const char *name, GElf_Word type,
                                 size_t alignment, size_t entry_size) {
  return model_add_section(
      file, name,
      (GElf_Shdr){.sh_type = type, .sh_addralign = alignment, .sh_entsize = entry_size});
}

static void add_relocation_table(object_section *target) {
  object_file *file = target->file;
  bool has_addend = !section_has_implicit_addends(target);
  g_autofree char *name = g_strconcat(has_addend ? ".rela" : ".rel", target->name, NULL);
  object_section *table =
      add_table(file, name, has_addend ? SHT_RELA : SHT_REL, ENTRY_SIZE(file, Addr),
                has_addend ? ENTRY_SIZE(file, Rela) : ENTRY_SIZE(file, Rel));
  table->header.sh_flags = SHF_INFO_LINK | (target->header.sh_flags & (SHF_GROUP | SHF_EXCLUDE));
  table->link = file->symbol_table;
  table->info = target;
  if ((table->group = target->group))
    table->group->member_count++;
  target->relocation_table = table;
  g_ptr_array_add(target->dependents, table);
}

static void add_missing_tables(object_file *file) {
  if (!file->section_names)
    file->section_names = add_table(file, ".shstrtab", SHT_STRTAB, 1, 0);
  if (!file->symbol_table && file->symbols->len) {
    file->symbol_table =
        add_table(file, ".symtab", SHT_SYMTAB, ENTRY_SIZE(file, Addr), ENTRY_SIZE(file, Sym));
    file->symbol_table->link = file->section_names;
  }
  EACH_LIVE (object_section, section, file->sections)
    if (section->has_new_relocations && !section->relocation_table)
      add_relocation_table(section);
  if (file->sections->len >= SHN_LORESERVE && file->symbol_table && !file->extended_indexes) {
    file->extended_indexes =
        add_table(file, ".symtab_shndx", SHT_SYMTAB_SHNDX, sizeof(Elf32_Word), sizeof(Elf32_Word));
    file->extended_indexes->link = file->symbol_table;
  }
}

// The new contents of each table, while they are being put together.
static GByteArray *new_contents(GHashTable *tables, object_section *table) {
  GByteArray *contents = g_hash_table_lookup(tables, table);
  if (contents)
    return contents;
  g_hash_table_insert(tables, table, contents = g_byte_array_new());
  if (table->header.sh_type == SHT_STRTAB)
    append(contents, "", 1);
  if (table->header.sh_type == SHT_GROUP)
    append(contents, table->data, sizeof(Elf32_Word));
  return contents;
}

static GElf_Word add_string(GByteArray *strings, const char *text) {
  if (!*text)
    return 0;
  GElf_Word offset = strings->len;
  append(strings, text, strlen(text) + 1);
  return offset;
}

static void append_symbol(const object_file *file, GByteArray *table, GElf_Sym entry) {
  Elf32_Sym narrow = {entry.st_name, entry.st_value, entry.st_size,
                      entry.st_info, entry.st_other, entry.st_shndx};
  append(table, is_64_bit(file) ? (void *)&entry : &narrow, ENTRY_SIZE(file, Sym));
}

// ELF wants the local symbols first.
static void write_symbols(object_file *file, GHashTable *tables) {
  GByteArray *table = new_contents(tables, file->symbol_table);
  GByteArray *names = new_contents(tables, file->symbol_table->link);
  GByteArray *extended =
      file->extended_indexes ? new_contents(tables, file->extended_indexes) : NULL;
  append_symbol(file, table, (GElf_Sym){});
  if (extended)
    append_word(extended, 0);
  size_t count = 1;
  for (int locals = 1; locals >= 0; locals--) {
    EACH_LIVE (object_symbol, symbol, file->symbols) {
      if ((GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL) != locals)
        continue;
      symbol->index = count++;
      GElf_Sym entry = symbol->entry;
      entry.st_name = add_string(names, symbol->name);
      size_t section = symbol->section ? symbol->section->index : 0;
      if (section)
        entry.st_shndx = section < SHN_LORESERVE ? section : SHN_XINDEX;
      append_symbol(file, table, entry);
      if (extended)
        append_word(extended, section < SHN_LORESERVE ? 0 : section);
    }
    if (locals)
      file->symbol_table->header.sh_info = count;
  }
}

static void write_relocations(object_section *target, GByteArray *table) {
  const object_file *file = target->file;
  bool has_addend = target->relocation_table->header.sh_type == SHT_RELA;
  if (target->has_new_relocations)
    model_sort_relocations(target);
  EACH_LIVE (object_relocation, relocation, target->relocations) {
    size_t symbol = relocation->symbol ? relocation->symbol->index : 0;
    uint64_t place = relocation->offset + model_symbol_base(target, STT_NOTYPE);
    Elf64_Rela wide = {place, ELF64_R_INFO(symbol, relocation->type), relocation->addend};
    Elf32_Rela narrow = {place, ELF32_R_INFO(symbol, relocation->type), relocation->addend};
    if (!relocation->dynamic)
      append(table, is_64_bit(file) ? (void *)&wide : &narrow,
             has_addend ? ENTRY_SIZE(file, Rela) : ENTRY_SIZE(file, Rel));
  }
}

static void write_significant_addresses(const object_file *file, GByteArray *table) {
  EACH_LIVE (object_symbol, symbol, file->symbols)
    for (size_t rest = symbol->address_significant ? symbol->index : 0; rest; rest >>= 7)
      append(table, &(uint8_t){(rest & 0x7f) | (rest > 0x7f ? 0x80 : 0)}, 1);
}

static void describe_section(object_section *section, GHashTable *tables) {
  GElf_Shdr *header = &section->header;
  header->sh_name = add_string(new_contents(tables, section->file->section_names), section->name);
  header->sh_link = section->link ? section->link->index : 0;
  if (section->info && section != section->file->symbol_table)
    header->sh_info = section->info->index;
  if (section->signature)
    header->sh_info = section->signature->index;
  if (section->group)
    append_word(new_contents(tables, section->group), section->index);
  if (section->relocation_table)
    write_relocations(section, new_contents(tables, section->relocation_table));
  if (header->sh_type == SECTION_TYPE_ADDRSIG && model_is_table(section))
    write_significant_addresses(section->file, new_contents(tables, section));
}

static void adopt_contents(void *table, void *contents, void *) {
  object_section *section = table;
  section->header.sh_size = ((GByteArray *)contents)->len;
  section->data = g_byte_array_free(contents, false);
  g_ptr_array_add(section->file->memory, section->data);
}

uint64_t layout_loaded_end(const object_file *file) {
  uint64_t end = ENTRY_SIZE(file, Ehdr);
  if (file->segments->len)
    end = MAX(end, file->header.e_phoff + file->segments->len * ENTRY_SIZE(file, Phdr));
  for (size_t i = 0; i < file->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
    if (segment->p_filesz)
      end = MAX(end, segment->p_offset + segment->p_filesz);
  }
  EACH_LIVE (object_section, section, file->sections)
    if (model_is_fixed(section) && section->data)
      end = MAX(end, section->header.sh_offset + section->header.sh_size);
  return end;
}

static uint64_t align(uint64_t offset, uint64_t alignment) {
  return alignment ? (offset + alignment - 1) & -alignment : offset;
}

static void assign_offsets(object_file *file) {
  uint64_t end = layout_loaded_end(file);
  EACH_LIVE (object_section, section, file->sections) {
    if (model_is_fixed(section))
      continue;
    GElf_Shdr *header = &section->header;
    header->sh_offset = align(end, header->sh_addralign);
    if (header->sh_type != SHT_NOBITS)
      end = header->sh_offset + header->sh_size;
  }
  file->header.e_shoff = align(end, ENTRY_SIZE(file, Addr));
}

void model_lay_out(object_file *file) {
  if (file->source && !file->restructured)
    return;
  if (file->foreign) {
    foreign_lay_out(file);
    return;
  }
  if (!model_is_linked(file)) {
    records_sweep(file);
    notes_update(file);
  }
  add_missing_tables(file);
  size_t count = 1;
  EACH_LIVE (object_section, section, file->sections)
    section->index = count++;
  g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
  if (file->symbol_table)
    write_symbols(file, tables);
  EACH_LIVE (object_section, section, file->sections)
    describe_section(section, tables);
  g_hash_table_foreach(tables, adopt_contents, NULL);
  assign_offsets(file);
}
