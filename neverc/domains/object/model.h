// An ELF file as sections, symbols and relocations that point at each other. Indexes exist only in
// the bytes. Nothing is freed before its file is: what a plugin removes is only marked.
#pragma once

#include "domains/object/handles.h"
#include "host/errors.h"

#include <gelf.h>
#include <glib.h>

enum { SECTION_TYPE_ADDRSIG = 0x6fff4c03, SECTION_TYPE_CREL = 0x40000014 };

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
  // What is defined in it, applies to it, and names it as its `link` or `info`.
  GPtrArray *symbols, *relocations, *dependents;
  size_t index;
  bool removed, has_new_relocations;
};

struct object_symbol {
  object_file *file;
  const char *name;
  GElf_Sym entry;
  object_section *section;
  // How many relocations and groups refer to it.
  size_t uses;
  size_t index;
  bool removed, dynamic, address_significant;
};

struct object_relocation {
  object_section *section;
  object_symbol *symbol;
  uint64_t offset;
  int64_t addend;
  uint32_t type;
  bool removed, dynamic;
};

struct object_file {
  // What it was read from, or null.
  GBytes *source;
  GElf_Ehdr header;
  GArray *segments;
  GPtrArray *sections, *symbols, *dynamic_symbols;
  object_section *section_names, *symbol_table, *extended_indexes;
  // From a name to an array of all that ever had it.
  GHashTable *sections_by_name, *symbols_by_name;
  GPtrArray *memory;
  // Whoever hands the file to a plugin sets this.
  bool editable;
  // Whether anything has changed, and whether it was more than bytes overwritten in place.
  bool edited, restructured;
};

// An empty relocatable object of the class, byte order and machine that `header` has.
object_file *model_new(const GElf_Ehdr *header);
void model_free(object_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(object_file, model_free)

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
void model_index_name(GHashTable *index, const char *name, void *part);

object_section *model_find_section(const object_file *file, const char *name);
object_symbol *model_find_symbol(const object_file *file, const char *name);
const char *model_symbol_name(const object_symbol *symbol);
// What the values of the section's symbols count from.
uint64_t model_symbol_base(const object_section *section, unsigned symbol_type);

// Whether the section is one of the tables that are written from the model.
bool model_is_table(const object_section *section);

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
