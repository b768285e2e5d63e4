#include "domains/object/merge.h"

#include <string.h>

enum {
  SECTION_TYPE_LINKER_OPTIONS = 0x6fff4c01,
  SECTION_TYPE_DEPENDENT_LIBRARIES = 0x6fff4c04,
  // ARM's and RISC-V's have the same number, and so do x86-64's unwind tables and ARM's.
  SECTION_TYPE_ATTRIBUTES = SHT_ARM_ATTRIBUTES,
  SECTION_TYPE_UNWIND = SHT_X86_64_UNWIND,
};

// Where the contents of a part's section have gone.
typedef struct piece {
  object_section *section;
  uint64_t offset;
  // Set instead for a pool of strings: the new offset of each byte, and of the end.
  uint32_t *moves;
} piece;

typedef struct merger {
  object_file *file;
  GHashTable *locals;
  // From the parts' sections and symbols to pieces, and to the merged symbols.
  GHashTable *pieces, *symbols;
  // The merged sections that later pieces are appended to, by a description of their kind.
  GHashTable *open_sections;
  // By the name in the parts: global symbols, and those that were local there.
  GHashTable *globals, *statics;
  // From a merged section to its own symbol.
  GHashTable *section_symbols;
  // From a merged pool to a table of its strings' offsets.
  GHashTable *pools;
} merger;

static bool is_known_type(GElf_Word type) {
  switch (type) {
  case SHT_PROGBITS:
  case SHT_NOBITS:
  case SHT_NOTE:
  case SHT_INIT_ARRAY:
  case SHT_FINI_ARRAY:
  case SHT_PREINIT_ARRAY:
  case SECTION_TYPE_UNWIND:
  case SECTION_TYPE_ATTRIBUTES:
  case SECTION_TYPE_CALL_GRAPH:
  case SECTION_TYPE_LINKER_OPTIONS:
  case SECTION_TYPE_DEPENDENT_LIBRARIES: return true;
  default: return false;
  }
}

static const piece *piece_of(const merger *self, const object_section *section) {
  return g_hash_table_lookup(self->pieces, section);
}

static uint64_t moved_offset(const merger *self, const object_section *source, uint64_t offset) {
  const piece *placed = piece_of(self, source);
  return placed->moves ? placed->moves[MIN(offset, source->header.sh_size)]
                       : placed->offset + offset;
}

static bool has_implicit_addends(const object_file *file) {
  return file->header.e_machine == EM_386 || file->header.e_machine == EM_ARM;
}

static bool has_namesake(const object_section *section) {
  const GPtrArray *same_name = g_hash_table_lookup(section->file->sections_by_name, section->name);
  if (same_name->len == 1)
    return false;
  EACH_LIVE (object_section, other, same_name)
    if (other != section && !other->group)
      return true;
  return false;
}

static bool stays_apart(const object_section *section) {
  const GElf_Shdr *header = &section->header;
  const GElf_Ehdr *file = &section->file->header;
  if (section->group || has_namesake(section))
    return true;
  // A linker finds a constant there by an addend, which may be spread over an instruction.
  if (has_implicit_addends(section->file))
    return (header->sh_flags & SHF_MERGE) && (header->sh_flags & SHF_ALLOC);
  // Relaxation moves code, and keeps no alignment but a section's and what a relocation asks for.
  return file->e_machine == EM_RISCV && model_is_code(section) &&
         header->sh_addralign > (file->e_flags & EF_RISCV_RVC ? 2 : 4);
}

static object_section *add_section(merger *self, const object_section *source) {
  GElf_Shdr header = source->header;
  header.sh_size = 0;
  return model_add_section(self->file, source->name, header);
}

static object_section *find_destination(merger *self, const object_section *source) {
  if (stays_apart(source))
    return add_section(self, source);
  const GElf_Shdr *header = &source->header;
  char *kind = g_strdup_printf(
      "%x %lx %lx %p %s", header->sh_type, header->sh_flags, header->sh_entsize,
      source->link && piece_of(self, source->link) ? (void *)piece_of(self, source->link)->section
                                                   : NULL,
      source->name);
  object_section *section =
      g_hash_table_lookup(self->open_sections, kind) ?: add_section(self, source);
  g_hash_table_insert(self->open_sections, kind, section);
  return section;
}

// Such as the names in debug information, most of which every part has.
static bool is_string_pool(const object_section *section) {
  const GElf_Shdr *header = &section->header;
  return header->sh_flags == (SHF_MERGE | SHF_STRINGS) && header->sh_entsize == 1 &&
         header->sh_type == SHT_PROGBITS && header->sh_size && !section->data[header->sh_size - 1];
}

static piece place_strings(merger *self, const object_section *source, object_section *pool) {
  if (!g_hash_table_contains(self->pools, pool))
    g_hash_table_insert(self->pools, pool, g_hash_table_new(g_str_hash, g_str_equal));
  GHashTable *offsets = g_hash_table_lookup(self->pools, pool);
  uint32_t *moves = model_allocate(self->file, (source->header.sh_size + 1) * sizeof *moves);
  for (size_t at = 0; at < source->header.sh_size;) {
    char *text = (char *)source->data + at;
    size_t size = strlen(text) + 1;
    void *offset = NULL;
    if (!g_hash_table_lookup_extended(offsets, text, NULL, &offset)) {
      offset = GSIZE_TO_POINTER(pool->header.sh_size);
      g_hash_table_insert(offsets, text, offset);
      pool->header.sh_size += size;
    }
    for (size_t i = 0; i <= size; i++)
      moves[at + i] = GPOINTER_TO_SIZE(offset) + i;
    at += size;
  }
  return (piece){pool, .moves = moves};
}

static piece place_bytes(const object_section *source, object_section *section) {
  GElf_Shdr *header = &section->header;
  uint64_t alignment = MAX(source->header.sh_addralign, 1);
  piece placed = {section, .offset = (header->sh_size + alignment - 1) & -alignment};
  header->sh_size = placed.offset + source->header.sh_size;
  header->sh_addralign = MAX(header->sh_addralign, alignment);
  return placed;
}

static void place_section(merger *self, const object_section *source) {
  if (piece_of(self, source))
    return;
  bool is_linked = source->link && !model_is_table(source->link);
  if (is_linked)
    place_section(self, source->link);
  if (source->group)
    place_section(self, source->group);
  bool is_group = source->header.sh_type == SHT_GROUP;
  object_section *section = is_group ? add_section(self, source) : find_destination(self, source);
  if (source->link)
    section->link = is_linked ? piece_of(self, source->link)->section : self->file->symbol_table;
  if (source->group)
    section->group = piece_of(self, source->group)->section;
  piece placed =
      is_string_pool(source) ? place_strings(self, source, section) : place_bytes(source, section);
  g_hash_table_insert(self->pieces, (void *)source, g_memdup2(&placed, sizeof placed));
}

static bool has_code(const object_file *object) {
  EACH_LIVE (object_section, section, object->sections)
    if (model_is_code(section) && section->header.sh_size)
      return true;
  return false;
}

// Every part says these things about the whole object.
static bool describes_object(const object_section *section) {
  return section->header.sh_type == SECTION_TYPE_ATTRIBUTES ||
         g_str_equal(section->name, ".note.gnu.property");
}

static bool place_sections(merger *self, const object_file *object, bool speaks_for_all) {
  EACH_LIVE (object_section, section, object->sections) {
    if (model_is_table(section) && section->header.sh_type != SHT_GROUP)
      continue;
    if (!model_is_table(section) &&
        (!is_known_type(section->header.sh_type) || (section->header.sh_flags & SHF_COMPRESSED)))
      return false;
    if (speaks_for_all || !describes_object(section))
      place_section(self, section);
  }
  return true;
}

static void copy_contents(const object_section *source, const piece *placed) {
  object_section *section = placed->section;
  if (section->header.sh_type == SHT_NOBITS)
    return;
  if (!section->data) {
    section->data = model_allocate(section->file, section->header.sh_size);
    // Zeros between pieces would put a disassembler out of step.
    GElf_Half machine = section->file->header.e_machine;
    if (model_is_code(section) && (machine == EM_X86_64 || machine == EM_386))
      memset(section->data, 0xcc, section->header.sh_size);
  }
  if (!placed->moves)
    memcpy(section->data + placed->offset, source->data, source->header.sh_size);
  for (size_t at = 0; placed->moves && at < source->header.sh_size; at++)
    section->data[placed->moves[at]] = source->data[at];
}

static object_symbol *add_symbol(merger *self, const object_symbol *source, const char *name) {
  object_symbol symbol = {.name = name, .entry = source->entry};
  if (source->section) {
    symbol.section = piece_of(self, source->section)->section;
    symbol.entry.st_value = moved_offset(self, source->section, source->entry.st_value);
  }
  return model_add_symbol(self->file, symbol);
}

static bool takes_anchor(const object_symbol *symbol) {
  return has_implicit_addends(symbol->file) && (symbol->section->header.sh_flags & SHF_ALLOC);
}

// Where addends are in the code, they stay, and count from a symbol at the start of the piece.
static object_symbol *merge_section_symbol(merger *self, const object_symbol *source) {
  const piece *placed = piece_of(self, source->section);
  if (placed->offset && takes_anchor(source)) {
    object_symbol *anchor = add_symbol(self, source, ".Lpart");
    anchor->entry.st_info = GELF_ST_INFO(STB_LOCAL, STT_NOTYPE);
    return anchor;
  }
  object_symbol *symbol = g_hash_table_lookup(self->section_symbols, placed->section);
  if (!symbol) {
    symbol = add_symbol(self, source, "");
    symbol->entry.st_value = 0;
    g_hash_table_insert(self->section_symbols, placed->section, symbol);
  }
  return symbol;
}

static object_symbol *merge_local(merger *self, const object_symbol *source) {
  if (model_is_section_symbol(source))
    return merge_section_symbol(self, source);
  if (GELF_ST_TYPE(source->entry.st_info) == STT_FILE)
    return model_find_symbol(self->file, source->name) ?: add_symbol(self, source, source->name);
  object_symbol *symbol = add_symbol(self, source, source->name);
  g_hash_table_insert(self->statics, (char *)source->name, symbol);
  return symbol;
}

// The back end may give each part the same helper, in a comdat. The linker keeps the first.
static object_symbol *merge_global(merger *self, const object_symbol *source) {
  object_symbol *symbol = g_hash_table_lookup(self->globals, source->name);
  if (symbol)
    return symbol;
  const char *local_name = g_hash_table_lookup(self->locals, source->name);
  symbol = add_symbol(self, source, local_name ?: source->name);
  if (local_name) {
    symbol->entry.st_info = GELF_ST_INFO(STB_LOCAL, GELF_ST_TYPE(source->entry.st_info));
    symbol->entry.st_other ^= GELF_ST_VISIBILITY(symbol->entry.st_other);
  }
  g_hash_table_insert(self->globals, (char *)source->name, symbol);
  return symbol;
}

static bool is_defined(const object_symbol *symbol) {
  return symbol->entry.st_shndx != SHN_UNDEF;
}

// A call that the back end made up goes to a static of that name, as it would in one object.
static object_symbol *merge_reference(merger *self, const object_symbol *source) {
  object_symbol *symbol = g_hash_table_lookup(self->globals, source->name)
                              ?: g_hash_table_lookup(self->statics, source->name);
  if (!symbol && g_hash_table_contains(self->locals, source->name))
    return NULL;
  symbol = symbol ?: merge_global(self, source);
  if (!is_defined(symbol) && GELF_ST_BIND(source->entry.st_info) == STB_GLOBAL)
    symbol->entry.st_info = source->entry.st_info;
  // C may declare a symbol hidden that assembly defines.
  if (GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL &&
      !GELF_ST_VISIBILITY(symbol->entry.st_other))
    symbol->entry.st_other |= GELF_ST_VISIBILITY(source->entry.st_other);
  return symbol;
}

static void merge_symbols(merger *self, const object_file *object, bool definitions) {
  EACH_LIVE (object_symbol, source, object->symbols) {
    if (is_defined(source) != definitions || (source->section && !piece_of(self, source->section)))
      continue;
    bool is_local = GELF_ST_BIND(source->entry.st_info) == STB_LOCAL;
    object_symbol *symbol = !definitions ? merge_reference(self, source)
                            : is_local   ? merge_local(self, source)
                                         : merge_global(self, source);
    if (symbol)
      symbol->address_significant |= source->address_significant;
    g_hash_table_insert(self->symbols, source, symbol);
  }
}

static void add_relocation_table(object_section *section, const object_section *model) {
  object_section *table = model_add_section(section->file, model->name, model->header);
  table->link = section->file->symbol_table;
  table->info = section;
  table->group = section->group;
  section->relocation_table = table;
}

static void move_addend(const merger *self, object_relocation *relocation,
                        const object_section *target) {
  if (!has_implicit_addends(self->file)) {
    relocation->addend = (int64_t)moved_offset(self, target, relocation->addend);
  } else if (!(target->header.sh_flags & SHF_ALLOC)) {
    // Offsets into debug information are plain words. The others count from an anchor.
    uint32_t word =
        moved_offset(self, target, model_word_at(relocation->section, relocation->offset));
    memcpy(relocation->section->data + relocation->offset, &word, sizeof word);
  }
}

static bool copy_relocation(merger *self, const object_relocation *source) {
  const piece *placed = piece_of(self, source->section);
  object_relocation relocation = {.section = placed->section,
                                  .symbol = g_hash_table_lookup(self->symbols, source->symbol),
                                  .offset = source->offset + placed->offset,
                                  .addend = source->addend,
                                  .type = source->type};
  if (source->symbol && !relocation.symbol)
    return false;
  if (source->symbol && model_is_section_symbol(relocation.symbol))
    move_addend(self, &relocation, source->symbol->section);
  model_add_relocation(relocation);
  return true;
}

static bool fill_sections(merger *self, const object_file *object) {
  EACH_LIVE (object_section, source, object->sections) {
    const piece *placed = piece_of(self, source);
    if (!placed)
      continue;
    copy_contents(source, placed);
    if (source->signature)
      placed->section->signature = g_hash_table_lookup(self->symbols, source->signature);
    if (source->relocation_table && !placed->section->relocation_table)
      add_relocation_table(placed->section, source->relocation_table);
    EACH_LIVE (object_relocation, relocation, source->relocations)
      if (!copy_relocation(self, relocation))
        return false;
  }
  return true;
}

static void add_tables(object_file *file, const object_file *model) {
  file->section_names = model_add_section(file, ".strtab", model->section_names->header);
  file->symbol_table = model_add_section(file, ".symtab", model->symbol_table->header);
  file->symbol_table->link = file->section_names;
  EACH_LIVE (object_section, section, model->sections)
    if (section->header.sh_type == SECTION_TYPE_ADDRSIG)
      model_add_section(file, section->name, section->header)->link = file->symbol_table;
}

static bool merge(merger *self, const GPtrArray *objects) {
  add_tables(self->file, objects->pdata[0]);
  size_t speaker = 0;
  while (speaker + 1 < objects->len && !has_code(objects->pdata[speaker]))
    speaker++;
  for (size_t i = 0; i < objects->len; i++) {
    const object_file *object = objects->pdata[i];
    self->file->header.e_flags |= object->header.e_flags;
    if (object->header.e_ident[EI_OSABI] != ELFOSABI_NONE)
      self->file->header.e_ident[EI_OSABI] = object->header.e_ident[EI_OSABI];
    if (!place_sections(self, object, i == speaker))
      return false;
    merge_symbols(self, object, true);
  }
  for (size_t i = 0; i < objects->len; i++) {
    merge_symbols(self, objects->pdata[i], false);
    if (!fill_sections(self, objects->pdata[i]))
      return false;
  }
  return true;
}

GBytes *merge_objects(const GPtrArray *objects, GHashTable *locals) {
  g_autoptr(object_file) file = model_new(&((const object_file *)objects->pdata[0])->header);
  g_autoptr(GHashTable) pieces = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) statics = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) section_symbols = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) pools =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
  merger self = {file, locals, pieces, symbols, open, globals, statics, section_symbols, pools};
  // With a source, the writer keeps the notes as they are.
  file->source = g_bytes_ref(((const object_file *)objects->pdata[0])->source);
  file->edited = file->restructured = true;
  GBytes *bytes = NULL;
  return merge(&self, objects) && model_write(file, &bytes) == OK ? bytes : NULL;
}
