#include "domains/object/notes.h"

#include "domains/object/names.h"
#include "host/diagnostics.h"

#include <string.h>

#define STACK_NOTE ".note.GNU-stack"
#define PROPERTY_NOTE ".note.gnu.property"

static size_t note_alignment(const object_file *file) {
  return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
}

static bool has_landing_pad(const object_section *section, uint64_t offset) {
  const uint32_t *pad = object_description(section->file)->protection.landing_pads;
  for (uint32_t instruction = model_word_at(section, offset); *pad; pad++)
    if (instruction == *pad)
      return true;
  return false;
}

// The name of code that the plugin has opened to indirect calls and that has no landing pad.
static const char *find_unprotected_entry(const object_file *file) {
  EACH_LIVE (object_section, section, file->sections) {
    if (!model_is_code(section) || !section->header.sh_size)
      continue;
    // Only the linker's own symbols lead into a new section that has none, at its start.
    bool is_new = section->header.sh_offset == 0 || !file->source;
    if (is_new && !section->symbols->len && !has_landing_pad(section, 0))
      return section->name;
    EACH_LIVE (object_symbol, symbol, section->symbols)
      if (symbol->is_new_entry && symbol->entry.st_value < section->header.sh_size &&
          !has_landing_pad(section, symbol->entry.st_value))
        return model_symbol_name(symbol);
  }
  return NULL;
}

static void claim_protection(object_file *file, const branch_protection *target) {
  size_t alignment = note_alignment(file);
  const struct {
    Elf32_Nhdr header;
    char owner[sizeof ELF_NOTE_GNU];
    uint32_t property, size, features, padding;
  } note = {.header = {sizeof note.owner, 2 * sizeof(uint32_t) + alignment, NT_GNU_PROPERTY_TYPE_0},
            .owner = ELF_NOTE_GNU,
            .property = target->property,
            .size = sizeof note.features,
            .features = target->features};
  GElf_Shdr header = {.sh_type = SHT_NOTE,
                      .sh_flags = SHF_ALLOC,
                      .sh_size = sizeof note.header + sizeof note.owner + note.header.n_descsz,
                      .sh_addralign = alignment};
  model_copy_contents(model_add_section(file, PROPERTY_NOTE, header), &note);
}

// The offset of the features in the section, or 0. A note is a header, its owner and a run of
// properties, each of them a type, a size and padded data.
static uint64_t find_features(const object_section *notes, uint32_t property) {
  const uint64_t alignment = note_alignment(notes->file);
  const uint64_t word = sizeof(uint32_t);
  for (uint64_t at = 0; model_has_bytes(notes, at, sizeof(Elf32_Nhdr));) {
    uint64_t size = model_word_at(notes, at + offsetof(Elf32_Nhdr, n_descsz));
    at += sizeof(Elf32_Nhdr) + sizeof ELF_NOTE_GNU;
    for (uint64_t end = at + size; at < end && model_has_bytes(notes, at, 3 * word);
         at += 2 * word + ((model_word_at(notes, at + word) + alignment - 1) & -alignment))
      if (model_word_at(notes, at) == property)
        return at + 2 * word;
  }
  return 0;
}

static void withdraw_claim(object_section *notes, const branch_protection *target,
                           const char *entry) {
  uint64_t offset = find_features(notes, target->property);
  if (!offset || !(model_word_at(notes, offset) & target->landing_pad_feature))
    return;
  uint32_t features = model_word_at(notes, offset) & ~target->landing_pad_feature;
  model_copy_contents(notes, notes->data);
  memcpy(notes->data + offset, &features, sizeof features);
  report_warning("a plugin opened '%s' to indirect calls, and it has no landing pad; the object "
                 "no longer claims %s",
                 entry, target->name);
}

void notes_update(object_file *file) {
  if (!file->source && !model_find_section(file, STACK_NOTE))
    model_copy_contents(model_add_section(file, STACK_NOTE, (GElf_Shdr){.sh_type = SHT_PROGBITS}),
                        NULL);
  const elf_description *machine = object_description(file);
  if (!machine || !machine->protection.name)
    return;
  const branch_protection *target = &machine->protection;
  object_section *notes = model_find_section(file, PROPERTY_NOTE);
  const char *unprotected = find_unprotected_entry(file);
  if (notes && unprotected)
    withdraw_claim(notes, target, unprotected);
  else if (!notes && !unprotected && !file->source)
    claim_protection(file, target);
}
