// Adding to COFF objects and PE images, as Microsoft's "PE Format" lays them out.
#include "domains/object/foreign.h"

enum { MOST_SECTIONS = 65279, LARGEST_ALIGNMENT = 8192, LARGEST_NAME_OFFSET = 9999999 };
enum { FILE_HEADER_SIZE = 20, BIG_HEADER_SIZE = 56, SHORT_NAME = 8, PE_POINTER = 0x3c };
// Fields of an image's optional header, and of its debug directory's entries.
enum {
  SECTION_ALIGNMENT = 32,
  FILE_ALIGNMENT = 36,
  IMAGE_SIZE = 56,
  HEADERS_SIZE = 60,
  CHECKSUM = 64
};
enum { PE32_PLUS = 0x20b, DEBUG_DIRECTORY = 144, DEBUG_DIRECTORY_PLUS = 160 };
enum { DEBUG_ENTRY_SIZE = 28, DEBUG_DATA_POINTER = 24 };
enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, TYPE_FUNCTION = 0x20 };
enum : uint32_t {
  HAS_CODE = 0x20,
  HAS_DATA = 0x40,
  ALIGNMENT_UNIT = 0x100000,
  IS_DISCARDABLE = 0x2000000,
  IS_EXECUTABLE = 0x20000000,
  IS_READABLE = 0x40000000,
  IS_WRITABLE = 0x80000000,
};

typedef struct section_header {
  char name[SHORT_NAME];
  uint32_t virtual_size, address, size, data, relocations, lines;
  uint16_t relocation_count, line_count;
  uint32_t flags;
} section_header;

// Where the file's fields are. A big object has wider section numbers.
typedef struct layout {
  GString *bytes;
  size_t section_count, number_width, symbol_table, symbol_count, section_table;
  // 0 in an object.
  size_t optional_header;
} layout;

static size_t optional_header_of(const GString *bytes) {
  return field_get(bytes, PE_POINTER, 4) + sizeof "PE\0" + FILE_HEADER_SIZE;
}

static layout layout_of(const object_file *file, GString *bytes) {
  if (field_get(bytes, 0, 4) == 0xffff0000)
    return (layout){bytes, 44, 4, 48, 52, BIG_HEADER_SIZE, 0};
  size_t optional = model_is_linked(file) ? optional_header_of(bytes) : 0;
  size_t header = optional ? optional - FILE_HEADER_SIZE : 0;
  size_t table = header + FILE_HEADER_SIZE + field_get(bytes, header + 16, 2);
  return (layout){bytes, header + 2, 2, header + 8, header + 12, table, optional};
}

static uint32_t image_field(const layout *at, size_t field) {
  return field_get(at->bytes, at->optional_header + field, 4);
}

static size_t header_offset(const layout *at, size_t index) {
  return at->section_table + index * sizeof(section_header);
}

static void shift_pointer(const layout *at, size_t field, size_t amount) {
  if (field_get(at->bytes, field, 4))
    field_add(at->bytes, field, 4, amount);
}

static void shift_debug_data(const layout *at, const section_header *section, size_t amount) {
  bool is_plus = (uint16_t)image_field(at, 0) == PE32_PLUS;
  size_t directory = is_plus ? DEBUG_DIRECTORY_PLUS : DEBUG_DIRECTORY;
  uint32_t start = image_field(at, directory) - section->address;
  uint64_t end = (uint64_t)start + image_field(at, directory + 4);
  for (size_t entry = start; end <= section->size && entry + DEBUG_ENTRY_SIZE <= end;
       entry += DEBUG_ENTRY_SIZE)
    shift_pointer(at, section->data + entry + DEBUG_DATA_POINTER, amount);
}

// Everything that a file pointer can name lies behind the section table.
static NevercStatus grow_section_table(const layout *at, const object_file *file, size_t count) {
  size_t old_count = file->foreign_section_count;
  size_t end = header_offset(at, old_count), amount = count * sizeof(section_header);
  if (at->number_width == 2 && old_count + count > MOST_SECTIONS)
    return foreign_refuse(file, "having more than 65279 sections");
  if (at->optional_header) {
    size_t needed = round_up(end + amount, image_field(at, FILE_ALIGNMENT));
    if (needed > field_get(at->bytes, at->section_table + offsetof(section_header, address), 4))
      return fail(NEVERC_STATUS_FAILED, "the image's headers have no room for more sections");
    end = MIN(image_field(at, HEADERS_SIZE), at->bytes->len);
    amount = needed > end ? needed - end : 0;
    field_add(at->bytes, at->optional_header + HEADERS_SIZE, 4, amount);
  }
  insert_zeros(at->bytes, end, amount);
  for (size_t i = 0; i < old_count; i++) {
    size_t header = header_offset(at, i);
    shift_pointer(at, header + offsetof(section_header, data), amount);
    shift_pointer(at, header + offsetof(section_header, relocations), amount);
    shift_pointer(at, header + offsetof(section_header, lines), amount);
    section_header section;
    memcpy(&section, at->bytes->str + header, sizeof section);
    if (at->optional_header && (uint64_t)section.data + section.size <= at->bytes->len)
      shift_debug_data(at, &section, amount);
  }
  shift_pointer(at, at->symbol_table, amount);
  field_add(at->bytes, at->section_count, at->number_width, count);
  return OK;
}

static size_t add_string(GString *strings, const char *text) {
  size_t offset = strings->len;
  g_string_append_len(strings, text, (gssize)strlen(text) + 1);
  return offset;
}

static uint32_t flags_of(const object_section *section) {
  uint64_t flags = section->header.sh_flags;
  return IS_READABLE | (flags & SHF_EXECINSTR ? HAS_CODE | IS_EXECUTABLE : HAS_DATA) |
         (flags & SHF_WRITE ? IS_WRITABLE : 0) | (flags & SHF_ALLOC ? 0 : IS_DISCARDABLE);
}

static NevercStatus add_section(const layout *at, const object_section *section, GString *strings) {
  section_header header = {.size = section->header.sh_size, .flags = flags_of(section)};
  char name[SHORT_NAME + 1] = "";
  if (strlen(section->name) <= SHORT_NAME && *section->name != '/')
    g_strlcpy(name, section->name, sizeof name);
  else if (strings->len <= LARGEST_NAME_OFFSET)
    g_snprintf(name, sizeof name, "/%zu", add_string(strings, section->name));
  else
    return foreign_refuse(section->file, "a long section name after 10 MB of other names");
  memcpy(header.name, name, SHORT_NAME);
  size_t alignment = at->optional_header ? image_field(at, FILE_ALIGNMENT) : 1;
  if (at->optional_header) {
    // The loader refuses a section of no size.
    header.virtual_size = MAX(header.size, 1);
    header.size = round_up(header.virtual_size, alignment);
    header.address = image_field(at, IMAGE_SIZE);
    field_add(at->bytes, at->optional_header + IMAGE_SIZE, 4,
              round_up(header.virtual_size, image_field(at, SECTION_ALIGNMENT)));
  } else {
    header.flags |= ALIGNMENT_UNIT * g_bit_storage(section->header.sh_addralign);
  }
  header.data = round_up(at->bytes->len, alignment);
  insert_zeros(at->bytes, at->bytes->len, header.data - at->bytes->len);
  append_contents(at->bytes, section);
  insert_zeros(at->bytes, at->bytes->len, header.size - section->header.sh_size);
  memcpy(at->bytes->str + header_offset(at, section->index - 1), &header, sizeof header);
  return OK;
}

static size_t symbol_size(const layout *at) {
  return 16 + at->number_width;
}

static void add_symbol(const layout *at, const object_symbol *symbol, GString *table,
                       GString *strings) {
  size_t entry = table->len, type = entry + 12 + at->number_width;
  insert_zeros(table, entry, symbol_size(at));
  field_set(table, entry + 4, 4, add_string(strings, symbol->name));
  if (symbol->section) {
    field_set(table, entry + 8, 4,
              symbol->entry.st_value - model_symbol_base(symbol->section, STT_NOTYPE));
    field_set(table, entry + 12, at->number_width, symbol->section->index);
  }
  field_set(table, type, 2, GELF_ST_TYPE(symbol->entry.st_info) == STT_FUNC ? TYPE_FUNCTION : 0);
  field_set(table, type + 2, 1,
            GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL ? CLASS_STATIC : CLASS_EXTERNAL);
}

// The symbols and the strings behind them move to the file's new end.
static NevercStatus take_symbol_table(const layout *at, GString *table, GString *strings) {
  size_t start = field_get(at->bytes, at->symbol_table, 4), end = start;
  if (start) {
    end += field_get(at->bytes, at->symbol_count, 4) * symbol_size(at);
    // LLVM reads such a file as one without symbols.
    if (end + 4 > at->bytes->len || field_get(at->bytes, end, 4) > at->bytes->len - end)
      return fail(NEVERC_STATUS_VERIFICATION_FAILED,
                  "not a valid COFF file: its symbols lie past the end");
    g_string_append_len(table, at->bytes->str + start, (gssize)(end - start));
    g_string_append_len(strings, at->bytes->str + end, (gssize)field_get(at->bytes, end, 4));
  }
  if (end + strings->len == at->bytes->len)
    g_string_truncate(at->bytes, start);
  if (strings->len < sizeof(uint32_t))
    g_string_set_size(strings, sizeof(uint32_t));
  return OK;
}

static NevercStatus extend(const object_file *file, GString *bytes, const GPtrArray *sections,
                           const GPtrArray *symbols) {
  layout at = layout_of(file, bytes);
  TRY(grow_section_table(&at, file, sections->len));
  g_autoptr(GString) table = g_string_new("");
  g_autoptr(GString) strings = g_string_new("");
  TRY(take_symbol_table(&at, table, strings));
  EACH_LIVE (object_section, section, sections)
    TRY(add_section(&at, section, strings));
  EACH_LIVE (object_symbol, symbol, symbols)
    add_symbol(&at, symbol, table, strings);
  field_set(strings, 0, 4, strings->len);
  field_set(bytes, at.symbol_table, 4, bytes->len);
  field_set(bytes, at.symbol_count, 4, table->len / symbol_size(&at));
  g_string_append_len(bytes, table->str, (gssize)table->len);
  g_string_append_len(bytes, strings->str, (gssize)strings->len);
  return OK;
}

// Most images have no checksum. An odd last byte is read with the NUL that ends a GString.
static void update_checksum(GString *bytes) {
  size_t field = optional_header_of(bytes) + CHECKSUM;
  if (!field_get(bytes, field, 4))
    return;
  field_set(bytes, field, 4, 0);
  uint32_t sum = 0;
  for (size_t at = 0; at < bytes->len; at += 2) {
    sum += field_get(bytes, at, 2);
    sum = (sum & UINT16_MAX) + (sum >> 16);
  }
  field_set(bytes, field, 4, sum + bytes->len);
}

static NevercStatus check_section(const object_section *section) {
  if (section->header.sh_addralign > LARGEST_ALIGNMENT)
    return foreign_refuse(section->file, "an alignment above 8192");
  return OK;
}

static NevercStatus check_symbol(const object_symbol *symbol) {
  if (GELF_ST_BIND(symbol->entry.st_info) == STB_WEAK)
    return foreign_refuse(symbol->file, "adding a weak symbol");
  return OK;
}

static void start(const char *machine, GString *bytes) {
  insert_zeros(bytes, 0, FILE_HEADER_SIZE);
  field_set(bytes, 0, 2,
            g_str_equal(machine, "x86_64")    ? 0x8664
            : g_str_equal(machine, "aarch64") ? 0xaa64
            : g_str_equal(machine, "arm")     ? 0x1c4
                                              : 0x14c);
}

const foreign_format coff_format = {"coff", "COFF",          check_section, check_symbol,
                                    extend, update_checksum, start};
