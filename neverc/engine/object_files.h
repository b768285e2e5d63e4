// Reading COFF, Mach-O and WebAssembly files with LLVM's object library.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct scanned_file {
  const char *machine;
  bool is_linked, is_shared;
  uint64_t entry;
} scanned_file;

typedef struct scanned_section {
  // Only Mach-O has segments' names.
  const char *name, *segment;
  uint64_t address, offset, size, alignment;
  // How many zeros the loader adds to the `size` bytes in the file.
  uint64_t zero_tail;
  bool is_loaded, is_writable, is_code, is_thread_local, is_zero_filled;
  // It describes the file's other parts.
  bool is_table;
} scanned_section;

typedef struct scanned_symbol {
  const char *name;
  // Its section counts from 1, and `value` from that section's start. With 0 it has none.
  uint64_t section, value, size;
  // Of a WebAssembly function, its number among the functions.
  uint32_t function;
  bool is_undefined, is_common, is_global, is_weak, is_hidden, is_dynamic;
  bool is_function, is_section, is_file;
} scanned_symbol;

// The strings last for the call. All sections come before the first symbol. Only `file` is needed.
typedef struct object_scanner {
  void *data;
  void (*file)(void *data, const scanned_file *file);
  void (*section)(void *data, const scanned_section *section);
  void (*symbol)(void *data, const scanned_symbol *symbol);
} object_scanner;

// "coff", "macho" or "wasm" for an object or image of that format, or else null.
const char *engine_identify_object(const void *bytes, size_t size);
// Returns null, or what is wrong with the file, which the caller owns.
char *engine_scan_object(const void *bytes, size_t size, const object_scanner *scanner);

bool engine_wasm_relocation_has_addend(uint32_t type);

G_END_DECLS
