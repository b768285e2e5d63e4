// An object file as sections, symbols and relocations that point at each other. Indexes exist only
// in the bytes. Nothing is freed before its file is: what a plugin removes is only marked.
#pragma once

#include "domains/object/handles.h"
#include "host/errors.h"

#include <gelf.h>
#include <glib.h>

enum {
  SECTION_TYPE_ADDRSIG = 0x6fff4c03,
  SECTION_TYPE_CALL_GRAPH = 0x6fff4c09,
  SECTION_TYPE_CREL = 0x40000014,
};

typedef struct object_file object_file;
typedef struct object_section object_section;
typedef struct object_symbol object_symbol;
typedef struct object_relocation object_relocation;

struct object_section {
  object_file *file;
  const char *name;
  GElf_Shdr header;
  // It points into the file's bytes until it is first changed, which gives it a capacity.
  uint8_t *data;
  size_t capacity;
  // What sh_link and sh_info refer to, where those are sections.
  object_section *link, *info;
  object_section *group, *relocation_table;
  // Of a group.
  object_symbol *signature;
  size_t member_count;
  // What is defined in it, applies to it, and names it as its `link`, `info` or `group`.
  GPtrArray *symbols, *relocations, *dependents;
  // Made at first need. The counts say how many of the symbols and relocations have been sorted.
  GTree *sorted_symbols;
  size_t sorted_symbol_count, sorted_relocation_count;
  size_t index;
  // Outside ELF: where it was read from, and in Mach-O its segment, if that has been named.
  uint64_t source_offset;
  const char *segment;
  // In a PE image, how many zeros follow its bytes in memory.
  uint64_t zero_tail;
  bool removed, has_new_relocations, has_lost_relocations, has_new_contents;
};

struct object_symbol {
  object_file *file;
  const char *name;
  GElf_Sym entry;
  object_section *section;
  // How many relocations and groups refer to it.
  size_t uses;
  // The relocations of debug, unwind and call graph records that refer to it, or once did.
  GSList *records;
  // Its place in the written table, and in the order in which symbols were added.
  size_t index, serial;
  bool removed, is_rolled_back, dynamic, address_significant;
  // An edit has let its address out, so it may be called indirectly.
  bool is_new_entry;
};

struct object_relocation {
  object_section *section;
  object_symbol *symbol;
  // The relocation that lets the linker shorten this one's code, or null.
  object_relocation *relaxation;
  uint64_t offset;
  int64_t addend;
  // The offset that a distance counts from, found at first need.
  uint64_t origin;
  uint32_t type;
  bool removed, dynamic, has_origin;
};

struct object_file {
  // What it was read from, or null.
  GBytes *source;
  // Null for ELF. The counts say how many of the sections and symbols were read, and not added.
  const struct foreign_format *foreign;
  const char *foreign_machine;
  size_t foreign_section_count, foreign_symbol_count;
  GElf_Ehdr header;
  GArray *segments;
  GPtrArray *sections, *symbols, *dynamic_symbols;
  object_section *section_names, *symbol_table, *extended_indexes;
  // Each maps a name to all sections or symbols that have or once had it.
  GHashTable *sections_by_name, *symbols_by_name;
  GPtrArray *memory;
  // For its code, made at first need.
  struct mc_toolkit *decoder;
  // Whoever hands the file to a plugin sets this.
  bool editable;
  // Whether anything has changed, and whether it was more than bytes overwritten in place.
  bool edited, restructured;
};

// An empty relocatable object of the class, byte order and machine that `header` has.
object_file *model_new(const GElf_Ehdr *header);
void model_free(object_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(object_file, model_free)

#define FORMAT_ELF "elf"
// "elf", "coff", "macho" or "wasm".
const char *model_format(const object_file *file);

// Reads and checks a relocatable object, an executable or a shared object.
NevercStatus model_read(GBytes *bytes, object_file **file);
// Brings the tables up to date and gives every section its file offset.
void model_lay_out(object_file *file);
// Lays the file out and writes it. An unedited file gives the bytes that it was read from.
NevercStatus model_write(object_file *file, GBytes **bytes);

// Zeroed memory, and a copy of a string, that last as long as the file.
void *model_allocate(object_file *file, size_t size);
const char *model_keep_string(object_file *file, const char *text);

object_section *model_add_section(object_file *file, const char *name, GElf_Shdr header);
object_symbol *model_add_symbol(object_file *file, object_symbol symbol);
object_relocation *model_add_relocation(object_relocation relocation);
// Enters the relocation in the `records` of its symbol, if it is part of one.
void model_index_relocation(object_relocation *relocation);
void model_index_name(GHashTable *index, const char *name, void *part);

// Gives the section a copy of as many bytes as its header says. It cannot be undone.
void model_copy_contents(object_section *section, const void *data);
// Whether the range lies in the section, and can be read as it is.
bool model_has_bytes(const object_section *section, uint64_t offset, uint64_t size);
// The 32 bits there, or 0 if it has none.
uint32_t model_word_at(const object_section *section, uint64_t offset);

// Both sort by offset, the removed relocations included. The second gives a sorted copy.
void model_sort_relocations(object_section *section);
GPtrArray *model_relocations_by_offset(const object_section *section);

object_section *model_find_section(const object_file *file, const char *name);
object_symbol *model_find_symbol(const object_file *file, const char *name);
const char *model_symbol_name(const object_symbol *symbol);
// What the values of the section's symbols count from.
uint64_t model_symbol_base(const object_section *section, unsigned symbol_type);

// Whether the section is one of the tables that are written from the model.
bool model_is_table(const object_section *section);

static inline bool model_is_code(const object_section *section) {
  return section->header.sh_flags & SHF_EXECINSTR;
}

static inline bool model_is_section_symbol(const object_symbol *symbol) {
  return GELF_ST_TYPE(symbol->entry.st_info) == STT_SECTION && symbol->section;
}

// Outside ELF, whether a plugin has added the section.
static inline bool model_is_added(const object_section *section) {
  return !section->index || section->index > section->file->foreign_section_count;
}

static inline bool model_is_linked(const object_file *file) {
  return file->header.e_type != ET_REL;
}

// Whether the section is part of a linked image's memory, and so cannot move.
static inline bool model_is_fixed(const object_section *section) {
  return model_is_linked(section->file) && (section->header.sh_flags & SHF_ALLOC);
}

// Visits the parts in an array that have not been removed.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration.
#define EACH_LIVE(type, part, array)                                                               \
  for (size_t part##_at = 0; part##_at < (array)->len; part##_at++)                                \
    for (type *part = (array)->pdata[part##_at]; part && !part->removed; part = NULL)
// NOLINTEND(bugprone-macro-parentheses)
