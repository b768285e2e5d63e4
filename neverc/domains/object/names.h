// ELF's numbers, and what plugins call them.
#pragma once

#include "domains/architecture/architecture.h"
#include "domains/object/model.h"
#include "neverc/object/objects.h"

const char *object_name_of_section_type(const object_section *section);
// Only the types that a plugin may add.
NevercStatus object_section_type_named(const char *name, GElf_Word *type);

NevercSectionFlags object_flags_from_elf(uint64_t flags);
uint64_t object_flags_to_elf(NevercSectionFlags flags);
NevercSymbolBinding object_binding_from_elf(unsigned binding);
unsigned object_binding_to_elf(NevercSymbolBinding binding);

// Null for a machine without a description.
const elf_description *object_description(const object_file *file);
const char *object_name_of_machine(const object_file *file);
// The header of an empty relocatable object for a target.
NevercStatus object_header_for_triple(const char *triple, GElf_Ehdr *header);

const char *object_name_of_relocation(GElf_Half machine, uint32_t type);
NevercStatus object_relocation_named(GElf_Half machine, const char *name, uint32_t *type);
// How many bytes a relocation changes.
unsigned object_relocation_width(GElf_Half machine, uint32_t type);
