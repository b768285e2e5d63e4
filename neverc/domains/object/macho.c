// Adding to 64-bit Mach-O objects, and signing an image again, as Apple's <mach-o/loader.h> and
// <Kernel/kern/cs_blobs.h> lay them out.
#include "domains/object/foreign.h"

enum : uint32_t { MAGIC_64 = 0xfeedfacf, CPU_X86_64 = 0x1000007, CPU_ARM64 = 0x100000c };
enum { HEADER_SIZE = 32, COMMAND_COUNT = 16, COMMANDS_SIZE = 20 };
enum { NAME_SIZE = 16, MOST_SECTIONS = 255, LARGEST_ALIGNMENT = 1 << 15 };
enum {
  LC_SYMTAB = 0x2,
  LC_DYSYMTAB = 0xb,
  LC_SEGMENT_64 = 0x19,
  LC_CODE_SIGNATURE = 0x1d,
  LC_DATA_IN_CODE = 0x29,
  LC_LINKER_OPTIMIZATION_HINT = 0x2e,
};
// The sizes of three commands, and their fields.
enum { SEGMENT_SIZE = 72, VM_SIZE = 32, FILE_OFFSET = 40, FILE_SIZE = 48, SECTION_COUNT = 64 };
enum { SYMTAB_SIZE = 24, SYMBOLS = 8, SYMBOL_COUNT = 12, STRINGS = 16, STRINGS_SIZE = 20 };
enum { DYSYMTAB_SIZE = 80, GROUPS = 8, INDIRECT_SYMBOLS = 56, INDIRECT_COUNT = 60 };
enum : uint32_t { PURE_INSTRUCTIONS = 0x80000400, NO_DEAD_STRIP = 0x10000000 };
enum { N_EXT = 0x1, N_SECT = 0xe, N_WEAK_REF = 0x40, N_WEAK_DEF = 0x80, N_ALT_ENTRY = 0x200 };
enum { RELOCATION_SIZE = 8, RELOCATION_SYMBOL = 0xffffff, RELOCATION_IS_EXTERN = 1 << 27 };

typedef struct section_header {
  char name[NAME_SIZE], segment[NAME_SIZE];
  uint64_t address, size;
  uint32_t offset, alignment, relocations, relocation_count, flags, reserved[3];
} section_header;

typedef struct symbol_entry {
  uint32_t name;
  uint8_t type, section;
  uint16_t description;
  uint64_t value;
} symbol_entry;

// The symbol table has these three runs, in this order.
typedef enum symbol_group { GROUP_LOCAL, GROUP_DEFINED, GROUP_UNDEFINED, GROUP_COUNT } symbol_group;

static size_t commands_end(const GString *bytes) {
  return HEADER_SIZE + field_get(bytes, COMMANDS_SIZE, 4);
}

// 0 if there is none.
static size_t find_command(const GString *bytes, uint32_t kind) {
  size_t at = HEADER_SIZE;
  for (size_t left = field_get(bytes, COMMAND_COUNT, 4); left--; at += field_get(bytes, at + 4, 4))
    if (field_get(bytes, at, 4) == kind)
      return at;
  return 0;
}

// An object has one segment. Sections count from 0 here.
static size_t section_field(const GString *bytes, size_t index, size_t field) {
  return find_command(bytes, LC_SEGMENT_64) + SEGMENT_SIZE + index * sizeof(section_header) + field;
}

static size_t section_count(const GString *bytes) {
  return field_get(bytes, find_command(bytes, LC_SEGMENT_64) + SECTION_COUNT, 4);
}

static void shift_pointer(GString *bytes, size_t field, size_t from, size_t amount) {
  if (field_get(bytes, field, 4) >= from)
    field_add(bytes, field, 4, amount);
}

// For when `amount` bytes come in at `from`, which is behind the commands.
static void shift_tables(GString *bytes, size_t from, size_t amount) {
  static const struct {
    uint32_t command, field;
  } POINTERS[] = {{LC_SYMTAB, SYMBOLS},
                  {LC_SYMTAB, STRINGS},
                  {LC_DYSYMTAB, INDIRECT_SYMBOLS},
                  {LC_DATA_IN_CODE, 8},
                  {LC_LINKER_OPTIMIZATION_HINT, 8}};
  for (size_t i = 0; i < G_N_ELEMENTS(POINTERS); i++) {
    size_t command = find_command(bytes, POINTERS[i].command);
    if (command)
      shift_pointer(bytes, command + POINTERS[i].field, from, amount);
  }
  for (size_t i = 0; i < section_count(bytes); i++)
    shift_pointer(bytes, section_field(bytes, i, offsetof(section_header, relocations)), from,
                  amount);
}

static void grow_commands(GString *bytes, size_t at, size_t amount) {
  size_t end = commands_end(bytes);
  shift_tables(bytes, end, amount);
  shift_pointer(bytes, find_command(bytes, LC_SEGMENT_64) + FILE_OFFSET, end, amount);
  for (size_t i = 0; i < section_count(bytes); i++)
    shift_pointer(bytes, section_field(bytes, i, offsetof(section_header, offset)), end, amount);
  insert_zeros(bytes, at, amount);
  field_add(bytes, COMMANDS_SIZE, 4, amount);
}

static size_t require_command(GString *bytes, uint32_t kind, size_t size) {
  if (find_command(bytes, kind))
    return find_command(bytes, kind);
  size_t at = commands_end(bytes);
  grow_commands(bytes, at, size);
  field_set(bytes, at, 4, kind);
  field_set(bytes, at + 4, 4, size);
  field_add(bytes, COMMAND_COUNT, 4, 1);
  return at;
}

static section_header describe(const object_section *section) {
  uint64_t flags = section->header.sh_flags;
  // As in ELF, the linker keeps a section that the program does not load.
  bool stays = (flags & SHF_GNU_RETAIN) || !(flags & SHF_ALLOC);
  section_header header = {.size = section->header.sh_size,
                           .alignment = g_bit_storage(section->header.sh_addralign) - 1,
                           .flags = (flags & SHF_EXECINSTR ? PURE_INSTRUCTIONS : 0) |
                                    (stays ? NO_DEAD_STRIP : 0)};
  const char *segment = section->segment ?: flags & SHF_WRITE ? "__DATA" : "__TEXT";
  memcpy(header.name, section->name, strlen(section->name));
  memcpy(header.segment, segment, strlen(segment));
  return header;
}

static void add_section(GString *bytes, const object_section *section) {
  size_t segment = find_command(bytes, LC_SEGMENT_64);
  size_t entry = section_field(bytes, section_count(bytes), 0);
  grow_commands(bytes, entry, sizeof(section_header));
  field_add(bytes, segment + 4, 4, sizeof(section_header));
  field_add(bytes, segment + SECTION_COUNT, 4, 1);

  section_header header = describe(section);
  size_t start = field_get(bytes, segment + FILE_OFFSET, 8);
  size_t end = start + field_get(bytes, segment + FILE_SIZE, 8);
  header.address = round_up(field_get(bytes, segment + VM_SIZE, 8), section->header.sh_addralign);
  header.offset = round_up(end, sizeof(uint64_t));
  // The tables behind it stay aligned.
  size_t room = round_up(header.offset - end + header.size, sizeof(uint64_t));
  shift_tables(bytes, end, room);
  insert_zeros(bytes, end, room);
  if (section->data)
    memcpy(bytes->str + header.offset, section->data, header.size);
  size_t file_size = header.offset + header.size - start;
  field_set(bytes, segment + FILE_SIZE, 8, file_size);
  field_set(bytes, segment + VM_SIZE, 8, MAX(header.address + header.size, file_size));
  memcpy(bytes->str + entry, &header, sizeof header);
}

static symbol_group group_of(const object_symbol *symbol) {
  return GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL ? GROUP_LOCAL
         : symbol->section                                ? GROUP_DEFINED
                                                          : GROUP_UNDEFINED;
}

static symbol_entry entry_for(const GString *bytes, const object_symbol *symbol, GString *strings) {
  bool is_weak = GELF_ST_BIND(symbol->entry.st_info) == STB_WEAK;
  symbol_entry entry = {.name = strings->len, .type = group_of(symbol) == GROUP_LOCAL ? 0 : N_EXT};
  g_string_append_len(strings, symbol->name, (gssize)strlen(symbol->name) + 1);
  if (!symbol->section) {
    entry.description = is_weak ? N_WEAK_REF : 0;
    return entry;
  }
  entry.type |= N_SECT;
  entry.section = symbol->section->index;
  size_t address = section_field(bytes, entry.section - 1, offsetof(section_header, address));
  entry.value = field_get(bytes, address, 8) + symbol->entry.st_value;
  // The linker would otherwise cut the section at the symbol, and drop or move the pieces.
  entry.description = (is_weak ? N_WEAK_DEF : 0) | (symbol->entry.st_value ? N_ALT_ENTRY : 0);
  return entry;
}

// Where each old run started, and how far it has moved.
typedef struct renumbering {
  uint32_t starts[GROUP_COUNT], shifts[GROUP_COUNT];
} renumbering;

static void renumber(GString *bytes, size_t field, const renumbering *runs) {
  uint32_t index = field_get(bytes, field, 4) & RELOCATION_SYMBOL;
  symbol_group group = GROUP_UNDEFINED;
  while (group > GROUP_LOCAL && index < runs->starts[group])
    group--;
  field_add(bytes, field, 4, runs->shifts[group]);
}

static void renumber_references(GString *bytes, size_t dysymtab, const renumbering *runs) {
  for (size_t i = 0; i < section_count(bytes); i++) {
    section_header header;
    memcpy(&header, bytes->str + section_field(bytes, i, 0), sizeof header);
    for (size_t j = 0; j < header.relocation_count; j++) {
      size_t field = header.relocations + j * RELOCATION_SIZE + 4;
      if (field_get(bytes, field, 4) & RELOCATION_IS_EXTERN)
        renumber(bytes, field, runs);
    }
  }
  size_t table = field_get(bytes, dysymtab + INDIRECT_SYMBOLS, 4);
  for (size_t i = 0; i < field_get(bytes, dysymtab + INDIRECT_COUNT, 4); i++)
    if (field_get(bytes, table + 4 * i, 4) <= RELOCATION_SYMBOL)
      renumber(bytes, table + 4 * i, runs);
}

static void append_table(GString *bytes, size_t pointer, const GString *table) {
  insert_zeros(bytes, bytes->len, round_up(bytes->len, sizeof(uint64_t)) - bytes->len);
  field_set(bytes, pointer, 4, bytes->len);
  g_string_append_len(bytes, table->str, (gssize)table->len);
}

static NevercStatus add_symbols(const object_file *file, GString *bytes, const GPtrArray *symbols) {
  size_t symtab = require_command(bytes, LC_SYMTAB, SYMTAB_SIZE);
  size_t dysymtab = require_command(bytes, LC_DYSYMTAB, DYSYMTAB_SIZE);
  size_t old_table = field_get(bytes, symtab + SYMBOLS, 4);
  size_t old_strings = field_get(bytes, symtab + STRINGS, 4);
  size_t old_size = field_get(bytes, symtab + STRINGS_SIZE, 4), old_count = 0;
  g_autoptr(GString) strings = g_string_new_len(bytes->str + old_strings, (gssize)old_size);
  g_string_append_c(strings, '\0');
  g_autoptr(GString) table = g_string_new("");
  renumbering runs;
  for (symbol_group group = 0; group < GROUP_COUNT; group++) {
    size_t run = dysymtab + GROUPS + group * sizeof(uint64_t);
    size_t count = field_get(bytes, run + 4, 4), start = table->len / sizeof(symbol_entry);
    if (count && field_get(bytes, run, 4) != old_count)
      break;
    runs.starts[group] = old_count;
    runs.shifts[group] = start - old_count;
    g_string_append_len(table, bytes->str + old_table + old_count * sizeof(symbol_entry),
                        (gssize)(count * sizeof(symbol_entry)));
    old_count += count;
    EACH_LIVE (object_symbol, symbol, symbols)
      if (group_of(symbol) == group) {
        symbol_entry entry = entry_for(bytes, symbol, strings);
        g_string_append_len(table, (const char *)&entry, sizeof entry);
      }
    field_set(bytes, run, 4, start);
    field_set(bytes, run + 4, 4, table->len / sizeof(symbol_entry) - start);
  }
  if (table->len !=
      (field_get(bytes, symtab + SYMBOL_COUNT, 4) + symbols->len) * sizeof(symbol_entry))
    return foreign_refuse(file, "adding to an unsorted symbol table");
  renumber_references(bytes, dysymtab, &runs);
  if (old_table + old_count * sizeof(symbol_entry) == old_strings &&
      old_strings + old_size == bytes->len)
    g_string_truncate(bytes, old_table);
  field_set(bytes, symtab + SYMBOL_COUNT, 4, table->len / sizeof(symbol_entry));
  field_set(bytes, symtab + STRINGS_SIZE, 4, strings->len);
  append_table(bytes, symtab + SYMBOLS, table);
  append_table(bytes, symtab + STRINGS, strings);
  return OK;
}

static NevercStatus extend(const object_file *file, GString *bytes, const GPtrArray *sections,
                           const GPtrArray *symbols) {
  if (field_get(bytes, 0, 4) != MAGIC_64 || !find_command(bytes, LC_SEGMENT_64) ||
      section_count(bytes) != file->foreign_section_count)
    return foreign_refuse(file, "adding to anything but a 64-bit object of one segment");
  if (file->foreign_section_count + sections->len > MOST_SECTIONS)
    return foreign_refuse(file, "having more than 255 sections");
  EACH_LIVE (object_section, section, sections)
    add_section(bytes, section);
  return symbols->len ? add_symbols(file, bytes, symbols) : OK;
}

static size_t big_endian_at(const GString *bytes, size_t at) {
  return at + 4 <= bytes->len ? GUINT32_FROM_BE(field_get(bytes, at, 4)) : 0;
}

// The linker's signature is a SHA-256 of each page, without which Apple's AArch64 systems kill the
// program.
static void sign_again(GString *bytes) {
  enum { FIRST_BLOB = 16, HASHES = 16, CODE_LIMIT = 32, HASHING = 36, HASH_SIZE = 32, SHA256 = 2 };
  size_t command = field_get(bytes, 0, 4) == MAGIC_64 ? find_command(bytes, LC_CODE_SIGNATURE) : 0;
  if (!command)
    return;
  size_t signature = field_get(bytes, command + 8, 4);
  size_t directory = signature + big_endian_at(bytes, signature + FIRST_BLOB);
  size_t hashing = big_endian_at(bytes, directory + HASHING);
  if (hashing >> 16 != (HASH_SIZE << 8 | SHA256))
    return;
  size_t page = (size_t)1 << (hashing & 31),
         hash = directory + big_endian_at(bytes, directory + HASHES);
  size_t limit = MIN(big_endian_at(bytes, directory + CODE_LIMIT), bytes->len);
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (size_t at = 0; at < limit && hash + HASH_SIZE <= bytes->len; at += page, hash += HASH_SIZE) {
    g_checksum_reset(sum);
    g_checksum_update(sum, (const guchar *)bytes->str + at, (gssize)MIN(page, limit - at));
    g_checksum_get_digest(sum, (guint8 *)bytes->str + hash, &(gsize){HASH_SIZE});
  }
}

static NevercStatus check_file(const object_file *file) {
  return model_is_linked(file) ? foreign_refuse(file, "adding to a linked image") : OK;
}

static NevercStatus check_section(const object_section *section) {
  if (!*section->name || strlen(section->name) > NAME_SIZE ||
      strlen(section->segment ?: "") > NAME_SIZE)
    return bad_argument("name", "SECTION or SEGMENT,SECTION, each of 1 to 16 bytes, for Mach-O",
                        "'%s'", section->name);
  if (section->header.sh_addralign > LARGEST_ALIGNMENT)
    return foreign_refuse(section->file, "an alignment above 32768");
  return check_file(section->file);
}

static NevercStatus check_symbol(const object_symbol *symbol) {
  return check_file(symbol->file);
}

static void start(const char *machine, GString *bytes) {
  bool is_arm = g_str_equal(machine, "aarch64");
  enum { X86_ALL = 3, OBJECT = 1, ANY_ACCESS = 7, END = HEADER_SIZE + SEGMENT_SIZE };
  const uint32_t words[END / 4] = {MAGIC_64,
                                   is_arm ? CPU_ARM64 : CPU_X86_64,
                                   is_arm ? 0 : X86_ALL,
                                   OBJECT,
                                   1,
                                   SEGMENT_SIZE,
                                   [HEADER_SIZE / 4] = LC_SEGMENT_64,
                                   SEGMENT_SIZE,
                                   [(HEADER_SIZE + FILE_OFFSET) / 4] = END,
                                   [(HEADER_SIZE + FILE_SIZE) / 4 + 2] = ANY_ACCESS,
                                   ANY_ACCESS};
  g_string_append_len(bytes, (const char *)words, sizeof words);
}

const foreign_format macho_format = {"macho", "Mach-O",   check_section, check_symbol,
                                     extend,  sign_again, start};
