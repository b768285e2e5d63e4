// COFF, Mach-O and WebAssembly. LLVM reads such a file into the model, which speaks in ELF's terms.
// It is written by patching its bytes, and adding the new sections and symbols to them.
#pragma once

#include "domains/object/model.h"

#include <string.h>

typedef struct foreign_format {
  // As plugins call it, and as people do.
  const char *name, *title;
  NevercStatus (*check_section)(const object_section *section);
  NevercStatus (*check_symbol)(const object_symbol *symbol);
  // Adds the new sections and symbols to the file's bytes. A section's `index` is its number.
  NevercStatus (*extend)(const object_file *file, GString *bytes, const GPtrArray *sections,
                         const GPtrArray *symbols);
  // Optional. Brings a checksum or a signature up to date.
  void (*seal)(GString *bytes);
  // Writes an empty object.
  void (*start)(const char *machine, GString *bytes);
} foreign_format;

extern const foreign_format coff_format, macho_format, wasm_format;

// Both give null for any other format, ELF included.
const foreign_format *foreign_format_named(const char *name);
const foreign_format *foreign_format_of(GBytes *bytes);

NevercStatus foreign_read(const foreign_format *format, GBytes *bytes, object_file **file);
NevercStatus foreign_new(const foreign_format *format, const char *machine, object_file **file);
NevercStatus foreign_write(const object_file *file, GBytes **bytes);
void foreign_lay_out(object_file *file);

// Each refuses a part that is about to be added, if the format cannot express it.
NevercStatus foreign_check_section(const object_section *section);
NevercStatus foreign_check_symbol(const object_symbol *symbol);
// In Mach-O, moves `name` past the segment in "SEGMENT,SECTION", and returns a copy of that.
char *foreign_take_segment(const object_file *file, const char **name);

// Fails with "`what` is not supported for Mach-O".
NevercStatus foreign_refuse(const object_file *file, const char *what);
static inline NevercStatus require_elf(const object_file *file, const char *what) {
  return file->foreign ? foreign_refuse(file, what) : OK;
}

// For the writers. All three formats are little-endian, as the host is, and LLVM has checked that
// the tables lie in the file.
static inline uint64_t field_get(const GString *bytes, size_t at, size_t width) {
  uint64_t value = 0;
  memcpy(&value, bytes->str + at, width);
  return value;
}

static inline void field_set(GString *bytes, size_t at, size_t width, uint64_t value) {
  memcpy(bytes->str + at, &value, width);
}

static inline void field_add(GString *bytes, size_t at, size_t width, uint64_t amount) {
  field_set(bytes, at, width, field_get(bytes, at, width) + amount);
}

static inline uint64_t round_up(uint64_t value, uint64_t alignment) {
  return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

void insert_zeros(GString *bytes, size_t at, size_t count);
// Adds the section's bytes, or as many zeros.
void append_contents(GString *bytes, const object_section *section);
