#include "domains/object/names.h"

#include "domains/architecture/architecture.h"
#include "domains/target/variant.h"

#include <string.h>

typedef struct name_table {
  const named_number *entries;
  size_t count;
} name_table;

#define TABLE_OF(entries) ((name_table){entries, G_N_ELEMENTS(entries)})

static const char *name_of(name_table table, uint32_t number, const char *otherwise) {
  for (size_t i = 0; i < table.count; i++)
    if (table.entries[i].number == number)
      return table.entries[i].name;
  return otherwise;
}

static NevercStatus number_of(name_table table, const char *what, const char *name,
                              uint32_t *number) {
  for (size_t i = 0; i < table.count; i++)
    if (g_str_equal(table.entries[i].name, name)) {
      *number = table.entries[i].number;
      return OK;
    }
  g_autofree const char **names = g_new(const char *, table.count);
  for (size_t i = 0; i < table.count; i++)
    names[i] = table.entries[i].name;
  return unknown_name(what, name, names, table.count);
}

static const named_number CONTENT_TYPES[] = {
    {"progbits", SHT_PROGBITS},
    {"nobits", SHT_NOBITS},
    {"note", SHT_NOTE},
    {"init_array", SHT_INIT_ARRAY},
    {"fini_array", SHT_FINI_ARRAY},
    {"preinit_array", SHT_PREINIT_ARRAY},
};

static const named_number OTHER_TYPES[] = {
    {"symtab", SHT_SYMTAB},
    {"strtab", SHT_STRTAB},
    {"rela", SHT_RELA},
    {"rel", SHT_REL},
    {"relr", SHT_RELR},
    {"hash", SHT_HASH},
    {"dynamic", SHT_DYNAMIC},
    {"dynsym", SHT_DYNSYM},
    {"group", SHT_GROUP},
    {"symtab_shndx", SHT_SYMTAB_SHNDX},
    {"gnu_hash", SHT_GNU_HASH},
    {"gnu_verdef", SHT_GNU_verdef},
    {"gnu_verneed", SHT_GNU_verneed},
    {"gnu_versym", SHT_GNU_versym},
    {"llvm_addrsig", SECTION_TYPE_ADDRSIG},
};

const char *object_name_of_section_type(const object_section *section) {
  GElf_Word type = section->header.sh_type;
  const elf_description *machine = object_description(section->file);
  for (const named_number *own = machine ? machine->section_types : NULL; own && own->name; own++)
    if (own->number == type)
      return own->name;
  return name_of(TABLE_OF(CONTENT_TYPES), type, name_of(TABLE_OF(OTHER_TYPES), type, "other"));
}

NevercStatus object_section_type_named(const char *name, GElf_Word *type) {
  return number_of(TABLE_OF(CONTENT_TYPES), "type for a new section", name, type);
}

// In the order of the bits of NevercSectionFlags.
static const uint64_t SECTION_FLAGS[] = {SHF_WRITE,      SHF_ALLOC,   SHF_EXECINSTR,
                                         SHF_MERGE,      SHF_STRINGS, SHF_TLS,
                                         SHF_GNU_RETAIN, SHF_EXCLUDE, SHF_COMPRESSED};

NevercSectionFlags object_flags_from_elf(uint64_t flags) {
  NevercSectionFlags bits = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(SECTION_FLAGS); i++)
    bits |= flags & SECTION_FLAGS[i] ? 1U << i : 0;
  return bits;
}

uint64_t object_flags_to_elf(NevercSectionFlags flags) {
  uint64_t bits = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(SECTION_FLAGS); i++)
    bits |= flags >> i & 1 ? SECTION_FLAGS[i] : 0;
  return bits;
}

static const unsigned BINDINGS[] = {[NEVERC_BINDING_GLOBAL] = STB_GLOBAL,
                                    [NEVERC_BINDING_LOCAL] = STB_LOCAL,
                                    [NEVERC_BINDING_WEAK] = STB_WEAK,
                                    [NEVERC_BINDING_UNIQUE] = STB_GNU_UNIQUE};

NevercSymbolBinding object_binding_from_elf(unsigned binding) {
  for (size_t i = 0; i < G_N_ELEMENTS(BINDINGS); i++)
    if (BINDINGS[i] == binding)
      return i;
  return NEVERC_BINDING_GLOBAL;
}

unsigned object_binding_to_elf(NevercSymbolBinding binding) {
  return BINDINGS[binding];
}

const elf_description *object_description(const object_file *file) {
  const architecture *found =
      architecture_for_elf(file->header.e_machine, file->header.e_ident[EI_CLASS]);
  return found ? found->elf : NULL;
}

// What is asked of it here does not depend on the class.
static const architecture *architecture_of_machine(GElf_Half machine) {
  return architecture_for_elf(machine, ELFCLASS64);
}

const char *object_name_of_machine(const object_file *file) {
  const architecture *found =
      architecture_for_elf(file->header.e_machine, file->header.e_ident[EI_CLASS]);
  return found ? found->names[0] : "unknown";
}

NevercStatus object_header_for_triple(const char *triple, GElf_Ehdr *header) {
  const elf_description *elf = architecture_for_triple(triple)->elf;
  g_autofree char *layout = engine_target_data_layout(triple);
  if (!elf || *layout != 'e')
    return fail(NEVERC_STATUS_INVALID_STATE,
                "plugins can only make little-endian ELF files, and the target is '%s'", triple);
  // As for x32, whose pointers have 32 bits on a 64-bit machine.
  uint8_t class = strstr(layout, "-p:32:") ? ELFCLASS32 : elf->class;
  *header =
      (GElf_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, class, ELFDATA2LSB, EV_CURRENT},
                  .e_type = ET_REL,
                  .e_machine = elf->machine,
                  .e_version = EV_CURRENT};
  if (elf->flags) {
    target_variant variant = target_current_variant();
    header->e_flags = elf->flags(&variant);
  }
  return OK;
}

static name_table relocations_of(GElf_Half machine) {
  const architecture *found = architecture_of_machine(machine);
  return found ? (name_table){found->elf->relocations, found->elf->relocation_count}
               : (name_table){};
}

const char *object_name_of_relocation(GElf_Half machine, uint32_t type) {
  return architecture_relocation_name(architecture_of_machine(machine), type);
}

NevercStatus object_relocation_named(GElf_Half machine, const char *name, uint32_t *type) {
  return number_of(relocations_of(machine), "relocation type", name, type);
}

// A data relocation's name ends in its width in bits. The others change four bytes.
unsigned object_relocation_width(GElf_Half machine, uint32_t type) {
  static const named_number WIDTHS[] = {{"_NONE", 0}, {"TLSDESC_CALL", 0}, {"64", 8},
                                        {"16", 2},    {"_8", 1},           {"PC8", 1}};
  const char *name = object_name_of_relocation(machine, type);
  const architecture *found = architecture_of_machine(machine);
  for (const named_number *own = found ? found->elf->widths : NULL; own && own->name; own++)
    if (name_matches(name, NAMES(own->name)))
      return own->number;
  for (size_t i = 0; i < G_N_ELEMENTS(WIDTHS); i++)
    if (g_str_has_suffix(name, WIDTHS[i].name))
      return WIDTHS[i].number;
  return 4;
}
