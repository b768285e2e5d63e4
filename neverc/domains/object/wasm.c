// Adding to WebAssembly files, as the tool conventions' "Linking" lays objects out. A section that
// is loaded or has a symbol becomes a data segment, and any other a custom section.
#include "domains/object/foreign.h"

#include "engine/object_files.h"

enum { HEADER_SIZE = 8 };
enum { SECTION_CUSTOM = 0, SECTION_DATA = 11, SECTION_DATA_COUNT = 12 };
enum { LINKING_SEGMENTS = 5, LINKING_SYMBOLS = 8, SEGMENT_RETAIN = 4 };
enum { SYMBOL_FUNCTION = 0, SYMBOL_DATA = 1, IS_WEAK = 1, IS_LOCAL = 2, IS_UNDEFINED = 0x10 };
enum { I32_CONST = 0x41, END = 0x0b };

static uint64_t take_number(const GString *bytes, size_t *at) {
  uint64_t value = 0;
  for (unsigned shift = 0; *at < bytes->len; shift += 7) {
    uint8_t byte = bytes->str[(*at)++];
    value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
    if (byte < 0x80)
      break;
  }
  return value;
}

// The last byte stays below `limit`: 0x80, or 0x40 if the number is read as signed.
static void put_digits(GString *bytes, uint64_t value, unsigned limit) {
  for (; value >= limit; value >>= 7)
    g_string_append_c(bytes, (char)(value | 0x80));
  g_string_append_c(bytes, (char)value);
}

static void put_number(GString *bytes, uint64_t value) {
  put_digits(bytes, value, 0x80);
}

static void put_block(GString *bytes, const char *data, size_t size) {
  put_number(bytes, size);
  g_string_append_len(bytes, data, (gssize)size);
}

static void put_name(GString *bytes, const char *name) {
  put_block(bytes, name, strlen(name));
}

// A section of the file, or a subsection of "linking": a byte and a block.
typedef struct part {
  uint8_t kind;
  GString *body;
} part;

static void clear_part(void *self) {
  g_string_free(((part *)self)->body, true);
}

// Cuts the parts that begin at `start` off the bytes.
static GArray *take_parts(GString *bytes, size_t start) {
  GArray *parts = g_array_new(false, false, sizeof(part));
  g_array_set_clear_func(parts, clear_part);
  for (size_t at = start; at < bytes->len;) {
    uint8_t kind = bytes->str[at++];
    size_t size = take_number(bytes, &at);
    size = MIN(size, bytes->len - at);
    g_array_append_vals(parts, &(part){kind, g_string_new_len(bytes->str + at, (gssize)size)}, 1);
    at += size;
  }
  g_string_truncate(bytes, start);
  return parts;
}

static void put_parts(GString *bytes, const GArray *parts) {
  for (size_t i = 0; i < parts->len; i++) {
    const part *each = &g_array_index(parts, part, i);
    g_string_append_c(bytes, (char)each->kind);
    put_block(bytes, each->body->str, each->body->len);
  }
}

// Gives the number of parts if there is none. A custom section's name starts its body.
static size_t find_part(const GArray *parts, uint8_t kind, const char *name) {
  g_autoptr(GString) prefix = g_string_new("");
  if (name)
    put_name(prefix, name);
  size_t i = 0;
  while (i < parts->len &&
         (g_array_index(parts, part, i).kind != kind ||
          !g_str_has_prefix(g_array_index(parts, part, i).body->str, prefix->str)))
    i++;
  return i;
}

// The part that holds a counted list. If it is missing, it is made at `place`.
static GString *require_list(GArray *parts, uint8_t kind, size_t place) {
  size_t found = find_part(parts, kind, NULL);
  if (found == parts->len)
    g_array_insert_vals(parts, found = place, &(part){kind, g_string_new_len("", 1)}, 1);
  return g_array_index(parts, part, found).body;
}

// Raises the count at the start of the list.
static void count_one_more(GString *list) {
  size_t end = 0;
  uint64_t count = take_number(list, &end);
  g_autoptr(GString) digits = g_string_new("");
  put_number(digits, count + 1);
  // A count that was padded keeps its width.
  while (digits->len < end) {
    digits->str[digits->len - 1] |= (char)0x80;
    g_string_append_c(digits, '\0');
  }
  insert_zeros(list, 0, digits->len - end);
  memcpy(list->str, digits->str, digits->len);
}

static size_t count_width(const GString *list) {
  size_t end = 0;
  take_number(list, &end);
  return end;
}

// The offsets of the data's relocations count from before its count, which may have grown.
static void shift_data_relocations(GArray *parts, size_t amount) {
  size_t found = find_part(parts, SECTION_CUSTOM, "reloc.DATA"), at = sizeof "reloc.DATA";
  if (!amount || found == parts->len)
    return;
  g_autoptr(GString) old = g_array_index(parts, part, found).body;
  take_number(old, &at);
  uint64_t count = take_number(old, &at);
  GString *body = g_array_index(parts, part, found).body = g_string_new_len(old->str, (gssize)at);
  while (count--) {
    uint64_t type = take_number(old, &at);
    put_number(body, type);
    put_number(body, take_number(old, &at) + amount);
    size_t rest = at;
    take_number(old, &at);
    if (engine_wasm_relocation_has_addend(type))
      take_number(old, &at);
    g_string_append_len(body, old->str + rest, (gssize)(at - rest));
  }
}

static bool is_segment(const object_section *section) {
  EACH_LIVE (object_symbol, symbol, section->symbols)
    return true;
  return section->header.sh_flags & SHF_ALLOC;
}

static bool is_old_segment(const object_section *section) {
  return (section->header.sh_flags & SHF_ALLOC) && !model_is_code(section) &&
         !model_is_added(section);
}

// Numbers the file's segments from 1, and returns where they end in memory.
static uint64_t number_old_segments(const object_file *file, GHashTable *numbers) {
  uint64_t end = 0;
  EACH_LIVE (object_section, section, file->sections)
    if (is_old_segment(section)) {
      g_hash_table_insert(numbers, section, GSIZE_TO_POINTER(g_hash_table_size(numbers) + 1));
      end = MAX(end, section->header.sh_addr + section->header.sh_size);
    }
  return end;
}

// The sections that relocations and symbols number all come before "linking", so they keep their
// numbers when the data goes there.
static void add_segment(GArray *parts, GArray *linking, const object_section *section,
                        uint64_t address) {
  GString *data = require_list(parts, SECTION_DATA, find_part(parts, SECTION_CUSTOM, "linking"));
  size_t old_width = count_width(data);
  count_one_more(data);
  shift_data_relocations(parts, count_width(data) - old_width);
  g_string_append_len(data, (const char[]){0, I32_CONST}, 2);
  put_digits(data, address, 0x40);
  g_string_append_c(data, END);
  put_number(data, section->header.sh_size);
  append_contents(data, section);
  if (find_part(parts, SECTION_DATA_COUNT, NULL) < parts->len)
    count_one_more(require_list(parts, SECTION_DATA_COUNT, 0));

  uint64_t flags = section->header.sh_flags;
  GString *segments = require_list(linking, LINKING_SEGMENTS, linking->len);
  count_one_more(segments);
  put_name(segments, section->name);
  put_number(segments, g_bit_storage(section->header.sh_addralign) - 1);
  put_number(segments, (flags & SHF_GNU_RETAIN) || !(flags & SHF_ALLOC) ? SEGMENT_RETAIN : 0);
}

// The function that starts where the symbol is, or null.
static const object_symbol *function_at(const object_symbol *symbol) {
  EACH_LIVE (object_symbol, other, symbol->section->symbols)
    if (other->serial < other->file->foreign_symbol_count &&
        other->entry.st_value == symbol->entry.st_value)
      return other;
  return NULL;
}

static void add_symbol(GString *table, const object_symbol *symbol, GHashTable *segment_numbers) {
  unsigned binding = GELF_ST_BIND(symbol->entry.st_info);
  bool is_function = symbol->section && model_is_code(symbol->section);
  count_one_more(table);
  put_number(table, is_function ? SYMBOL_FUNCTION : SYMBOL_DATA);
  put_number(table, (binding == STB_WEAK ? IS_WEAK : 0) | (binding == STB_LOCAL ? IS_LOCAL : 0) |
                        (symbol->section ? 0 : IS_UNDEFINED));
  if (is_function)
    put_number(table, function_at(symbol)->index);
  put_name(table, symbol->name);
  if (is_function || !symbol->section)
    return;
  put_number(table, GPOINTER_TO_SIZE(g_hash_table_lookup(segment_numbers, symbol->section)) - 1);
  put_number(table, symbol->entry.st_value);
  put_number(table, symbol->entry.st_size);
}

static void extend_object(const object_file *file, GArray *parts, const GPtrArray *sections,
                          const GPtrArray *symbols) {
  GString *body = g_array_index(parts, part, find_part(parts, SECTION_CUSTOM, "linking")).body;
  size_t version = sizeof "linking";
  take_number(body, &version);
  g_autoptr(GArray) linking = take_parts(body, version);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  uint64_t address = number_old_segments(file, numbers);
  EACH_LIVE (object_section, section, sections) {
    if (!is_segment(section))
      continue;
    address = round_up(address, section->header.sh_addralign);
    add_segment(parts, linking, section, address);
    address += section->header.sh_size;
    g_hash_table_insert(numbers, section, GSIZE_TO_POINTER(g_hash_table_size(numbers) + 1));
  }
  EACH_LIVE (object_symbol, symbol, symbols)
    add_symbol(require_list(linking, LINKING_SYMBOLS, 0), symbol, numbers);
  put_parts(body, linking);
}

static NevercStatus extend(const object_file *file, GString *bytes, const GPtrArray *sections,
                           const GPtrArray *symbols) {
  g_autoptr(GArray) parts = take_parts(bytes, HEADER_SIZE);
  if (find_part(parts, SECTION_CUSTOM, "linking") < parts->len)
    extend_object(file, parts, sections, symbols);
  EACH_LIVE (object_section, section, sections) {
    if (is_segment(section))
      continue;
    part custom = {SECTION_CUSTOM, g_string_new("")};
    put_name(custom.body, section->name);
    append_contents(custom.body, section);
    g_array_append_val(parts, custom);
  }
  put_parts(bytes, parts);
  return OK;
}

static NevercStatus check_section(const object_section *section) {
  if (model_is_code(section))
    return foreign_refuse(section->file, "adding a section of code");
  if (!g_utf8_validate(section->name, -1, NULL))
    return foreign_refuse(section->file, "a name that is not UTF-8");
  return OK;
}

static NevercStatus check_symbol(const object_symbol *symbol) {
  const object_file *file = symbol->file;
  const object_section *section = symbol->section;
  if (model_is_linked(file))
    return foreign_refuse(file, "adding a symbol to a linked image");
  if (section && model_is_code(section))
    return function_at(symbol) ? OK : foreign_refuse(file, "a symbol inside a function");
  if (GELF_ST_TYPE(symbol->entry.st_info) == STT_FUNC)
    return foreign_refuse(file, "adding a function");
  if (section && !model_is_added(section) && !is_old_segment(section))
    return foreign_refuse(file, "a symbol in a custom section");
  return OK;
}

static void start(const char *, GString *bytes) {
  static const char EMPTY[] = "\0asm\1\0\0\0\0\11\7linking\2";
  g_string_append_len(bytes, EMPTY, sizeof EMPTY - 1);
}

const foreign_format wasm_format = {"wasm", "WebAssembly", check_section, check_symbol,
                                    extend, NULL,          start};
