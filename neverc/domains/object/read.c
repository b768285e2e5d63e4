// From the bytes of an ELF file to its model. Any bytes may come, so every index is checked.
#include "domains/object/foreign.h"
#include "domains/object/names.h"
#include "domains/object/targets.h"

#include <string.h>

typedef struct reader {
  Elf *elf;
  object_file *file;
  // The loaded sections of an image, by address.
  GPtrArray *loaded;
} reader;

static NevercStatus malformed(const char *reason) {
  return fail(NEVERC_STATUS_VERIFICATION_FAILED, "not a valid ELF file: %s", reason);
}

static NevercStatus malformed_section(const object_section *section, const char *reason) {
  return fail(NEVERC_STATUS_VERIFICATION_FAILED, "not a valid ELF file: section '%s' %s",
              section->name, reason);
}

static NevercStatus unreadable(void) {
  return malformed(elf_errmsg(-1));
}

// ELF's tables start with a null entry, which the model leaves out.
static void *entry_at(const GPtrArray *table, uint64_t index) {
  return index >= 1 && index <= table->len ? table->pdata[index - 1] : NULL;
}

static Elf_Data *contents(const reader *self, const object_section *section) {
  return section ? elf_getdata(elf_getscn(self->elf, section->index), NULL) : NULL;
}

static size_t entry_count(const reader *self, const object_section *section, Elf_Type type) {
  return section->header.sh_size / gelf_fsize(self->elf, type, 1, EV_CURRENT);
}

static bool lies_in_file(const reader *self, uint64_t offset, uint64_t size) {
  size_t total = g_bytes_get_size(self->file->source);
  return offset <= total && size <= total - offset;
}

static NevercStatus read_segments(const reader *self) {
  size_t count = 0;
  if (elf_getphdrnum(self->elf, &count) != 0)
    return unreadable();
  for (size_t i = 0; i < count; i++) {
    GElf_Phdr segment;
    if (!gelf_getphdr(self->elf, (int)i, &segment))
      return unreadable();
    if (segment.p_filesz && !lies_in_file(self, segment.p_offset, segment.p_filesz))
      return malformed("a segment lies past the end");
    g_array_append_val(self->file->segments, segment);
  }
  return OK;
}

static NevercStatus read_section(const reader *self, Elf_Scn *source, size_t names) {
  GElf_Shdr header;
  const char *name =
      gelf_getshdr(source, &header) ? elf_strptr(self->elf, names, header.sh_name) : NULL;
  if (!name)
    return unreadable();
  object_section *section = model_add_section(self->file, name, header);
  section->index = elf_ndxscn(source);
  if (header.sh_type == SECTION_TYPE_CREL)
    return fail(NEVERC_STATUS_FAILED,
                "'%s' holds compact relocations (--crel), which plugins "
                "cannot read",
                name);
  if ((header.sh_addralign & (header.sh_addralign - 1)) || header.sh_addralign > UINT32_MAX)
    return malformed_section(section, "has an impossible alignment");
  if (header.sh_type == SHT_NOBITS)
    return OK;
  if (!lies_in_file(self, header.sh_offset, header.sh_size))
    return malformed_section(section, "lies past the end");
  section->data = (uint8_t *)g_bytes_get_data(self->file->source, NULL) + header.sh_offset;
  return OK;
}

static bool is_relocation_table(const object_section *section) {
  return section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL;
}

static NevercStatus refer(object_section *from, uint32_t index, object_section **to) {
  if (index == SHN_UNDEF)
    return OK;
  if (!(*to = entry_at(from->file->sections, index)))
    return malformed_section(from, "refers to a section that does not exist");
  g_ptr_array_add((*to)->dependents, from);
  return OK;
}

static NevercStatus connect_section(const reader *self, object_section *section) {
  const GElf_Shdr *header = &section->header;
  TRY(refer(section, header->sh_link, &section->link));
  if (is_relocation_table(section) ||
      ((header->sh_flags & SHF_INFO_LINK) && header->sh_type != SHT_GROUP))
    TRY(refer(section, header->sh_info, &section->info));
  if (header->sh_type == SHT_SYMTAB && self->file->symbol_table)
    return malformed("it has two symbol tables");
  if (header->sh_type == SHT_SYMTAB)
    self->file->symbol_table = section;
  if (header->sh_type == SHT_SYMTAB_SHNDX)
    self->file->extended_indexes = section;
  bool has_no_address = header->sh_type == SHT_NOBITS && (header->sh_flags & SHF_TLS);
  if (model_is_fixed(section) && header->sh_size && !has_no_address)
    g_ptr_array_add(self->loaded, section);
  return OK;
}

static int by_address(const void *left, const void *right) {
  uint64_t a = (*(object_section *const *)left)->header.sh_addr;
  uint64_t b = (*(object_section *const *)right)->header.sh_addr;
  return (a > b) - (a < b);
}

static NevercStatus read_sections(const reader *self) {
  size_t names = 0;
  if (elf_getshdrstrndx(self->elf, &names) != 0)
    return unreadable();
  for (Elf_Scn *source = NULL; (source = elf_nextscn(self->elf, source));)
    TRY(read_section(self, source, names));
  if (self->file->sections->len == 0 && !model_is_linked(self->file))
    return malformed("it has no sections");
  self->file->section_names = entry_at(self->file->sections, names);
  EACH_LIVE (object_section, section, self->file->sections)
    TRY(connect_section(self, section));
  g_ptr_array_sort(self->loaded, by_address);
  return OK;
}

static NevercStatus read_symbols(const reader *self, object_section *table) {
  bool dynamic = table->header.sh_type == SHT_DYNSYM;
  if (!table->link || table->link->header.sh_type != SHT_STRTAB)
    return malformed_section(table, "has no string table");
  Elf_Data *entries = contents(self, table);
  Elf_Data *extended = dynamic ? NULL : contents(self, self->file->extended_indexes);
  for (size_t i = 1, count = entry_count(self, table, ELF_T_SYM); i < count; i++) {
    object_symbol symbol = {.dynamic = dynamic};
    Elf32_Word index = 0;
    if (!gelf_getsymshndx(entries, extended, (int)i, &symbol.entry, &index) ||
        !(symbol.name = elf_strptr(self->elf, table->link->index, symbol.entry.st_name)))
      return malformed_section(table, "has an unreadable symbol");
    GElf_Section named = symbol.entry.st_shndx;
    if (named != SHN_UNDEF && (named < SHN_LORESERVE || named == SHN_XINDEX) &&
        !(symbol.section = entry_at(self->file->sections, named == SHN_XINDEX ? index : named)))
      return malformed_section(table, "has a symbol in a section that does not exist");
    model_add_symbol(self->file, symbol);
  }
  return OK;
}

static int locate_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const GElf_Shdr *header = &(*(object_section *const *)element)->header;
  return address < header->sh_addr ? -1 : address - header->sh_addr >= header->sh_size;
}

// The loader's relocations name an address, and no section.
static void add_dynamic_relocation(const reader *self, object_relocation relocation) {
  object_section **found = self->loaded->len
                               ? bsearch(&relocation.offset, (void *)self->loaded->pdata,
                                         self->loaded->len, sizeof(void *), locate_address)
                               : NULL;
  if (!found)
    return;
  relocation.section = *found;
  relocation.offset -= (*found)->header.sh_addr;
  relocation.dynamic = true;
  model_add_relocation(relocation);
}

static bool get_relocation(Elf_Data *entries, bool has_addend, size_t index, GElf_Rela *entry) {
  if (has_addend)
    return gelf_getrela(entries, (int)index, entry);
  GElf_Rel plain;
  if (!gelf_getrel(entries, (int)index, &plain))
    return false;
  *entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
  return true;
}

static NevercStatus read_relocations(const reader *self, object_section *table) {
  const object_file *file = self->file;
  bool dynamic = model_is_fixed(table);
  bool has_addend = table->header.sh_type == SHT_RELA;
  object_section *target = table->info;
  if (!dynamic && (!target || target->relocation_table || is_relocation_table(target) ||
                   !table->link || table->link != file->symbol_table))
    return malformed_section(table, "does not belong to one section and the symbol table");
  if (!dynamic)
    target->relocation_table = table;
  const GPtrArray *symbols =
      table->link == file->symbol_table ? file->symbols : file->dynamic_symbols;
  Elf_Data *entries = contents(self, table);
  size_t count = entry_count(self, table, has_addend ? ELF_T_RELA : ELF_T_REL);
  object_relocation *previous = NULL;
  for (size_t i = 0; i < count; i++) {
    GElf_Rela entry;
    if (!get_relocation(entries, has_addend, i, &entry) || GELF_R_SYM(entry.r_info) > symbols->len)
      return malformed_section(table, "has an unreadable relocation");
    object_relocation relocation = {.section = target,
                                    .symbol = entry_at(symbols, GELF_R_SYM(entry.r_info)),
                                    .offset = entry.r_offset,
                                    .addend = entry.r_addend,
                                    .type = GELF_R_TYPE(entry.r_info)};
    if (relocation.symbol)
      relocation.symbol->uses++;
    if (dynamic) {
      add_dynamic_relocation(self, relocation);
    } else {
      relocation.offset -= model_symbol_base(target, STT_NOTYPE);
      object_relocation *added = model_add_relocation(relocation);
      if (previous && previous->offset == added->offset && relocation_permits_relaxation(added))
        previous->relaxation = added;
      previous = added;
    }
  }
  return OK;
}

// An even entry is an address, and an odd one a bitmap of the words that follow the last.
static NevercStatus read_packed_relocations(const reader *self, const object_section *table) {
  const elf_description *machine = object_description(self->file);
  uint32_t type = machine ? machine->relative_relocation : 0;
  if (!model_is_fixed(table))
    return OK;
  uint64_t next = 0;
  size_t word = gelf_fsize(self->elf, ELF_T_ADDR, 1, EV_CURRENT);
  for (size_t at = 0; at + word <= table->header.sh_size; at += word) {
    uint64_t entry = 0;
    memcpy(&entry, table->data + at, word);
    bool is_bitmap = entry & 1;
    next = is_bitmap ? next : entry;
    for (unsigned bit = 1; bit <= (is_bitmap ? 8 * word - 1 : 1); bit++, next += word)
      if (!is_bitmap || (entry >> bit & 1))
        add_dynamic_relocation(self, (object_relocation){.offset = next, .type = type});
  }
  return OK;
}

static NevercStatus read_group(const reader *self, object_section *group) {
  const Elf_Data *data = contents(self, group);
  group->signature = entry_at(self->file->symbols, group->header.sh_info);
  if (!data || data->d_type != ELF_T_WORD || data->d_size < sizeof(Elf32_Word) || !group->signature)
    return malformed_section(group, "is not a group");
  group->signature->uses++;
  const Elf32_Word *words = data->d_buf;
  for (size_t i = 1; i < data->d_size / sizeof *words; i++) {
    object_section *member = entry_at(self->file->sections, words[i]);
    if (!member || member->group || member->header.sh_type == SHT_GROUP)
      return malformed_section(group, "has an impossible member");
    member->group = group;
    group->member_count++;
    g_ptr_array_add(group->dependents, member);
  }
  return OK;
}

// The table is a run of symbol indexes in ULEB128.
static NevercStatus read_significant_addresses(const reader *self, const object_section *table) {
  uint64_t index = 0;
  unsigned shift = 0;
  for (size_t at = 0; at < table->header.sh_size; at++) {
    index |= (uint64_t)(table->data[at] & 0x7f) << shift;
    shift = MIN(shift + 7, 56);
    if (table->data[at] & 0x80)
      continue;
    if (index > self->file->symbols->len)
      return malformed_section(table, "names a symbol that does not exist");
    if (index)
      ((object_symbol *)entry_at(self->file->symbols, index))->address_significant = true;
    index = shift = 0;
  }
  return OK;
}

static NevercStatus read_table(const reader *self, object_section *table) {
  switch (table->header.sh_type) {
  case SHT_REL:
  case SHT_RELA: return read_relocations(self, table);
  case SHT_RELR: return read_packed_relocations(self, table);
  case SHT_GROUP: return read_group(self, table);
  case SECTION_TYPE_ADDRSIG:
    return model_is_table(table) ? read_significant_addresses(self, table) : OK;
  default: return OK;
  }
}

static NevercStatus read_file(const reader *self) {
  TRY(read_segments(self));
  TRY(read_sections(self));
  EACH_LIVE (object_section, section, self->file->sections)
    if (section->header.sh_type == SHT_SYMTAB || section->header.sh_type == SHT_DYNSYM)
      TRY(read_symbols(self, section));
  EACH_LIVE (object_section, section, self->file->sections)
    TRY(read_table(self, section));
  return OK;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

NevercStatus model_read(GBytes *bytes, object_file **file) {
  const foreign_format *foreign = foreign_format_of(bytes);
  if (foreign)
    return foreign_read(foreign, bytes, file);
  elf_version(EV_CURRENT);
  size_t size = 0;
  char *image = (char *)g_bytes_get_data(bytes, &size);
  g_autoptr(Elf) elf = elf_memory(image, size);
  GElf_Ehdr header;
  if (!elf || !gelf_getehdr(elf, &header))
    return malformed("it has no ELF header");
  if (header.e_ident[EI_DATA] != ELFDATA2LSB)
    return fail(NEVERC_STATUS_FAILED, "plugins cannot read big-endian ELF files");
  if (header.e_type != ET_REL && header.e_type != ET_EXEC && header.e_type != ET_DYN)
    return malformed("it is no object, executable or shared object");

  g_autoptr(object_file) model = model_new(&header);
  g_autoptr(GPtrArray) loaded = g_ptr_array_new();
  model->source = g_bytes_ref(bytes);
  TRY(read_file(&(reader){elf, model, loaded}));
  *file = g_steal_pointer(&model);
  return OK;
}
