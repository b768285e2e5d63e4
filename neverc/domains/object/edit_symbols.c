// The slots that add, change and remove symbols and relocations.
#include "domains/object/builder.h"
#include "domains/object/names.h"
#include "slots/object.h"

#include <inttypes.h>

// Checks that the symbol may be changed, and has the commit look at it.
static NevercStatus touch_symbol(object_builder *builder, object_symbol *symbol) {
  TRY(builder_require(builder, symbol->file));
  unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
  if (symbol->dynamic)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "'%s' is a dynamic symbol, which is loaded content of a linked image",
                symbol->name);
  if (type == STT_SECTION)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "that symbol stands for the section '%s'",
                model_symbol_name(symbol));
  g_ptr_array_add(builder->symbols, symbol);
  return OK;
}

static NevercStatus check_room(const object_section *section, uint64_t offset, uint64_t size) {
  uint64_t limit = section->header.sh_size;
  if (model_is_table(section) || (section->header.sh_flags & SHF_COMPRESSED))
    return bad_argument("section", "a section of plain content", "'%s'", section->name);
  if (offset > limit || size > limit - offset)
    return bad_argument("offset", "a place inside the section",
                        "%" PRIu64 " bytes at %" PRIu64 " in '%s', which has %" PRIu64, size,
                        offset, section->name, limit);
  return OK;
}

static NevercStatus check_binding(NevercSymbolBinding binding, bool can_be_local) {
  if (binding == NEVERC_BINDING_UNIQUE)
    return bad_argument("binding", "global, local or weak", "unique");
  if (binding == NEVERC_BINDING_LOCAL && !can_be_local)
    return bad_argument("binding", "global or weak for an undefined or common symbol", "local");
  return OK;
}

static NevercStatus find_symbol_type(NevercSymbolType type, const object_section *section,
                                     unsigned *number) {
  bool is_thread_local = section ? section->header.sh_flags & SHF_TLS : type == STT_TLS;
  if (type > NEVERC_SYMBOL_TYPE_FUNCTION && type != NEVERC_SYMBOL_TYPE_TLS)
    return bad_argument("type", "untyped, object, function or tls", "another");
  if (type == NEVERC_SYMBOL_TYPE_TLS && !is_thread_local)
    return bad_argument("section", "a tls section for a tls symbol", "'%s'", section->name);
  *number = is_thread_local ? STT_TLS : type;
  return OK;
}

NevercStatus object_add_symbol(object_builder_ref builder, const char *name,
                               object_section_ref section, uint64_t offset, uint64_t size,
                               NevercSymbolType type, NevercSymbolBinding binding,
                               object_symbol_ref *symbol) {
  TRY(builder_require(builder, section ? section->file : builder->file));
  TRY(builder_require_name(name));
  TRY(check_binding(binding, section));
  unsigned number = 0;
  TRY(find_symbol_type(type, section, &number));
  if (section)
    TRY(check_room(section, offset, size));
  else if (offset || size)
    return bad_argument("section", "a section for a symbol with an offset or a size", "none");

  builder_restructure(builder);
  GElf_Sym entry = {.st_info = GELF_ST_INFO(object_binding_to_elf(binding), number),
                    .st_value = section ? model_symbol_base(section, number) + offset : 0,
                    .st_size = size};
  // Nothing says that its address is never compared.
  object_symbol *added = *symbol = model_add_symbol(
      builder->file,
      (object_symbol){
          .name = name, .entry = entry, .section = section, .address_significant = true});
  builder_added(added, &added->removed);
  g_ptr_array_add(builder->symbols, added);
  return OK;
}

NevercStatus object_rename_symbol(object_builder_ref builder, object_symbol_ref symbol,
                                  const char *name) {
  TRY(touch_symbol(builder, symbol));
  TRY(builder_require_name(name));
  builder_restructure(builder);
  BUILDER_SET(symbol->name, model_keep_string(symbol->file, name));
  model_index_name(symbol->file->symbols_by_name, symbol->name, symbol);
  return OK;
}

void builder_drop_symbol(object_builder *builder, object_symbol *symbol) {
  builder_remove(symbol, &symbol->removed);
  g_ptr_array_add(builder->symbols, symbol);
}

NevercStatus object_remove_symbol(object_builder_ref builder, object_symbol_ref symbol) {
  TRY(touch_symbol(builder, symbol));
  builder_restructure(builder);
  builder_remove(symbol, &symbol->removed);
  return OK;
}

NevercStatus object_set_binding(object_builder_ref builder, object_symbol_ref symbol,
                                NevercSymbolBinding binding) {
  TRY(touch_symbol(builder, symbol));
  unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
  TRY(check_binding(binding, symbol->section || symbol->entry.st_shndx == SHN_ABS));
  if (type == STT_FILE)
    return bad_argument("symbol", "a symbol that can be global", "a file's name");
  builder_restructure(builder);
  BUILDER_SET(symbol->entry.st_info, GELF_ST_INFO(object_binding_to_elf(binding), type));
  return OK;
}

NevercStatus object_set_visibility(object_builder_ref builder, object_symbol_ref symbol,
                                   NevercSymbolVisibility visibility) {
  TRY(touch_symbol(builder, symbol));
  builder_restructure(builder);
  unsigned other = symbol->entry.st_other;
  BUILDER_SET(symbol->entry.st_other, other - GELF_ST_VISIBILITY(other) + visibility);
  return OK;
}

static NevercStatus require_relocatable(const object_builder *builder, const object_file *owner) {
  TRY(builder_require(builder, owner));
  if (model_is_linked(owner))
    return fail(NEVERC_STATUS_INVALID_STATE, "the relocations of a linked image cannot be changed");
  return OK;
}

// The new reference may take the symbol's address, so the linker must not fold it with another.
static void use_symbol(object_symbol *symbol) {
  BUILDER_SET(symbol->uses, symbol->uses + 1);
  BUILDER_SET(symbol->address_significant, true);
}

static void release_symbol(object_symbol *symbol) {
  if (symbol)
    BUILDER_SET(symbol->uses, symbol->uses - 1);
}

NevercStatus object_add_relocation(object_builder_ref builder, object_section_ref section,
                                   uint64_t offset, const char *type, object_symbol_ref symbol,
                                   int64_t addend, object_relocation_ref *relocation) {
  TRY(require_relocatable(builder, section->file));
  TRY(builder_require(builder, symbol->file));
  const GElf_Ehdr *header = &section->file->header;
  const object_section *table = section->relocation_table;
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || (table && table->header.sh_type != SHT_RELA) ||
      section->header.sh_type == SHT_NOBITS)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' cannot take 64-bit relocations with addends",
                section->name);
  uint32_t number = 0;
  TRY(object_relocation_named(header->e_machine, type, &number));
  TRY(check_room(section, offset, object_relocation_width(header->e_machine, number)));

  builder_restructure(builder);
  BUILDER_SET(section->has_new_relocations, true);
  use_symbol(symbol);
  object_relocation *added = *relocation = model_add_relocation((object_relocation){
      .section = section, .symbol = symbol, .offset = offset, .addend = addend, .type = number});
  builder_added(added, &added->removed);
  return OK;
}

NevercStatus object_retarget(object_builder_ref builder, object_relocation_ref relocation,
                             object_symbol_ref symbol) {
  TRY(require_relocatable(builder, relocation->section->file));
  TRY(builder_require(builder, symbol->file));
  builder_restructure(builder);
  release_symbol(relocation->symbol);
  use_symbol(symbol);
  BUILDER_SET(relocation->symbol, symbol);
  return OK;
}

void builder_drop_relocation(object_relocation *relocation) {
  release_symbol(relocation->symbol);
  builder_remove(relocation, &relocation->removed);
}

NevercStatus object_remove_relocation(object_builder_ref builder,
                                      object_relocation_ref relocation) {
  TRY(require_relocatable(builder, relocation->section->file));
  builder_restructure(builder);
  builder_drop_relocation(relocation);
  return OK;
}
