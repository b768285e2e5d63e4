// The slots that read an object file.
#include "domains/object/code_modes.h"
#include "domains/object/foreign.h"
#include "domains/object/names.h"
#include "domains/object/targets.h"
#include "host/results.h"
#include "host/symbol_names.h"
#include "slots/object.h"

NevercStatus object_get_kind(object_file_ref file, NevercName *kind) {
  GElf_Half type = file->header.e_type;
  *kind = type == ET_REL ? "relocatable" : type == ET_EXEC ? "executable" : "shared";
  return OK;
}

NevercStatus object_get_machine(object_file_ref file, NevercName *machine) {
  *machine = file->foreign_machine ?: object_name_of_machine(file);
  return OK;
}

NevercStatus object_get_entry(object_file_ref file, uint64_t *address) {
  *address = file->header.e_entry;
  return OK;
}

NevercStatus object_get_segments(object_file_ref file, object_segment_list *segments) {
  TRY(require_elf(file, "reading segments"));
  for (size_t i = 0; i < file->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
    if (segment->p_type == PT_LOAD)
      list_add(segments,
               (NevercObjectSegment){segment->p_vaddr, segment->p_paddr, segment->p_offset,
                                     segment->p_filesz, segment->p_memsz, segment->p_flags & PF_W,
                                     segment->p_flags & PF_X});
  }
  return OK;
}

NevercStatus object_get_sections(object_file_ref file, object_section_list *sections) {
  EACH_LIVE (object_section, section, file->sections)
    list_add(sections, section);
  return OK;
}

static NevercStatus list_symbols(const GPtrArray *table, object_symbol_list *symbols) {
  EACH_LIVE (object_symbol, symbol, table)
    list_add(symbols, symbol);
  return OK;
}

NevercStatus object_get_symbols(object_file_ref file, object_symbol_list *symbols) {
  return list_symbols(file->symbols, symbols);
}

NevercStatus object_get_dynamic_symbols(object_file_ref file, object_symbol_list *symbols) {
  return list_symbols(file->dynamic_symbols, symbols);
}

NevercStatus object_find_section(object_file_ref file, const char *name,
                                 object_section_ref *section) {
  *section = model_find_section(file, name);
  return OK;
}

NevercStatus object_find_symbol(object_file_ref file, const char *name, object_symbol_ref *symbol) {
  *symbol = model_find_symbol(file, name);
  if (!*symbol && file->foreign == &macho_format)
    *symbol = model_find_symbol(file, result_printf("_%s", name));
  return OK;
}

NevercStatus object_get_section_name(object_section_ref section, const char **name) {
  *name = result_string(section->name);
  return OK;
}

NevercStatus object_get_section_type(object_section_ref section, NevercName *type) {
  *type = object_name_of_section_type(section);
  return OK;
}

NevercStatus object_get_section_flags(object_section_ref section, NevercSectionFlags *flags) {
  *flags = object_flags_from_elf(section->header.sh_flags);
  return OK;
}

NevercStatus object_get_section_address(object_section_ref section, uint64_t *address) {
  *address = section->header.sh_addr;
  return OK;
}

NevercStatus object_get_section_offset(object_section_ref section, uint64_t *offset) {
  *offset = section->header.sh_offset;
  return OK;
}

NevercStatus object_get_section_size(object_section_ref section, uint64_t *size) {
  *size = section->header.sh_size + section->zero_tail;
  return OK;
}

NevercStatus object_get_section_alignment(object_section_ref section, uint64_t *alignment) {
  *alignment = MAX(section->header.sh_addralign, 1);
  return OK;
}

NevercStatus object_get_section_data(object_section_ref section, NevercBytes *data) {
  size_t size = section->data ? section->header.sh_size : 0;
  *data = (NevercBytes){result_copy(section->data, size), size};
  return OK;
}

NevercStatus object_get_section_group(object_section_ref section, object_symbol_ref *signature) {
  TRY(require_elf(section->file, "reading section groups"));
  *signature = section->group ? section->group->signature : NULL;
  return OK;
}

NevercStatus object_get_section_symbols(object_section_ref section, object_symbol_list *symbols) {
  return list_symbols(section->symbols, symbols);
}

NevercStatus object_get_section_relocations(object_section_ref section,
                                            object_relocation_list *relocations) {
  TRY(require_elf(section->file, "reading relocations"));
  EACH_LIVE (object_relocation, relocation, section->relocations)
    list_add(relocations, relocation);
  return OK;
}

NevercStatus object_get_symbol_name(object_symbol_ref symbol, const char **name) {
  *name = result_string(model_symbol_name(symbol));
  return OK;
}

NevercStatus object_get_demangled_name(object_symbol_ref symbol, const char **name) {
  *name = result_take(symbol_demangled(model_symbol_name(symbol)));
  return OK;
}

NevercStatus object_is_symbol_defined(object_symbol_ref symbol, bool *defined) {
  *defined = symbol->section || symbol->entry.st_shndx != SHN_UNDEF;
  return OK;
}

NevercStatus object_get_symbol_section(object_symbol_ref symbol, object_section_ref *section) {
  *section = symbol->section;
  return OK;
}

NevercStatus object_get_symbol_value(object_symbol_ref symbol, uint64_t *value) {
  *value = symbol->entry.st_value;
  return OK;
}

NevercStatus object_get_symbol_offset(object_symbol_ref symbol, uint64_t *offset) {
  unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
  *offset = symbol->section ? symbol_start(symbol) - model_symbol_base(symbol->section, type) : 0;
  return OK;
}

NevercStatus object_get_symbol_size(object_symbol_ref symbol, uint64_t *size) {
  *size = symbol->entry.st_size;
  return OK;
}

NevercStatus object_get_symbol_binding(object_symbol_ref symbol, NevercSymbolBinding *binding) {
  *binding = object_binding_from_elf(GELF_ST_BIND(symbol->entry.st_info));
  return OK;
}

// Up to TLS, the ABI has ELF's numbers.
NevercStatus object_get_symbol_type(object_symbol_ref symbol, NevercSymbolType *type) {
  unsigned number = GELF_ST_TYPE(symbol->entry.st_info);
  if (number == STT_GNU_IFUNC)
    *type = NEVERC_SYMBOL_TYPE_IFUNC;
  else if (symbol->entry.st_shndx == SHN_COMMON)
    *type = NEVERC_SYMBOL_TYPE_COMMON;
  else
    *type = number <= STT_TLS ? number : NEVERC_SYMBOL_TYPE_UNTYPED;
  return OK;
}

NevercStatus object_get_symbol_visibility(object_symbol_ref symbol,
                                          NevercSymbolVisibility *visibility) {
  *visibility = GELF_ST_VISIBILITY(symbol->entry.st_other);
  return OK;
}

NevercStatus object_get_relocation_section(object_relocation_ref relocation,
                                           object_section_ref *section) {
  *section = relocation->section;
  return OK;
}

NevercStatus object_get_relocation_offset(object_relocation_ref relocation, uint64_t *offset) {
  *offset = relocation->offset;
  return OK;
}

NevercStatus object_get_relocation_type(object_relocation_ref relocation, NevercName *type) {
  *type = object_name_of_relocation(relocation->section->file->header.e_machine, relocation->type);
  return OK;
}

NevercStatus object_get_relocation_symbol(object_relocation_ref relocation,
                                          object_symbol_ref *symbol) {
  *symbol = relocation->symbol;
  return OK;
}

NevercStatus object_get_relocation_target(object_relocation_ref relocation,
                                          object_symbol_ref *symbol) {
  object_symbol *target = relocation_target(relocation);
  *symbol = target && !target->removed ? target : NULL;
  return OK;
}

NevercStatus object_get_relocation_addend(object_relocation_ref relocation, int64_t *addend) {
  if (relocation_addend(relocation, addend) != OK)
    *addend = relocation->addend;
  return OK;
}
