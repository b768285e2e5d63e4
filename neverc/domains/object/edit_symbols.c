// The slots that add, change and remove symbols and relocations.
#include "domains/object/builder.h"
#include "domains/object/code_modes.h"
#include "domains/object/foreign.h"
#include "domains/object/names.h"
#include "domains/object/targets.h"
#include "slots/object.h"

#include <inttypes.h>

// Checks that the symbol may be changed, and has the commit look at it.
static NevercStatus touch_symbol(object_builder *builder, object_symbol *symbol) {
  TRY(builder_require(builder, symbol->file));
  TRY(require_elf(symbol->file, "changing or removing a symbol"));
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

// Notes that the symbol's address can now reach an indirect call.
static void expose(object_symbol *symbol) {
  if (GELF_ST_TYPE(symbol->entry.st_info) != STT_OBJECT)
    BUILDER_SET(symbol->is_new_entry, true);
}

static NevercStatus add_label(object_builder *builder, const char *name, object_section *section,
                              uint64_t offset, object_symbol **label) {
  return object_add_symbol(builder, name, section, offset, 0, NEVERC_SYMBOL_TYPE_UNTYPED,
                           NEVERC_BINDING_LOCAL, label);
}

static NevercStatus mark_code(object_builder *builder, object_section *section, uint64_t offset,
                              GElf_Sym *function) {
  const char *marker = NULL;
  function->st_value |= code_mode_bit(section, offset, &marker);
  return marker ? add_label(builder, marker, section, offset, &(object_symbol *){NULL}) : OK;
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

  GElf_Sym entry = {.st_info = GELF_ST_INFO(object_binding_to_elf(binding), number),
                    .st_value = section ? model_symbol_base(section, number) + offset : 0,
                    .st_size = size};
  if (builder->file->foreign)
    TRY(foreign_check_symbol(
        &(object_symbol){.file = builder->file, .name = name, .entry = entry, .section = section}));
  if (section && number == STT_FUNC)
    TRY(mark_code(builder, section, offset, &entry));
  builder_restructure(builder);
  // Nothing says that its address is never compared.
  object_symbol *added = *symbol =
      model_add_symbol(builder->file, (object_symbol){.name = name,
                                                      .entry = entry,
                                                      .section = section,
                                                      .address_significant = true,
                                                      .is_rolled_back = true});
  builder_added(added, &added->removed);
  BUILDER_SET(added->is_rolled_back, false);
  if (binding != NEVERC_BINDING_LOCAL)
    expose(added);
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
  if (binding != NEVERC_BINDING_LOCAL && GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL)
    expose(symbol);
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
  TRY(require_elf(owner, "editing relocations"));
  if (model_is_linked(owner))
    return fail(NEVERC_STATUS_INVALID_STATE, "the relocations of a linked image cannot be changed");
  return OK;
}

// The new reference may take the symbol's address, so the linker must not fold it with another.
static void use_symbol(const object_relocation *relocation) {
  object_symbol *symbol = relocation->symbol;
  BUILDER_SET(symbol->uses, symbol->uses + 1);
  BUILDER_SET(symbol->address_significant, true);
  if (!model_is_section_symbol(symbol) && relocation_takes_address(relocation))
    expose(symbol);
}

static NevercStatus set_addend(object_builder *builder, object_relocation *relocation,
                               int64_t addend) {
  object_section *section = relocation->section;
  if (!relocation_has_implicit_addend(relocation)) {
    BUILDER_SET(relocation->addend, addend);
    return OK;
  }
  uint32_t field = 0;
  TRY(relocation_field_with(relocation, addend, &field));
  return object_patch(
      builder, section, relocation->offset,
      (NevercBytes){(const uint8_t *)&field,
                    object_relocation_width(section->file->header.e_machine, relocation->type)});
}

// Where the linker shortens code, it moves the symbols in it, but leaves addends as they are.
static bool needs_label(const object_symbol *symbol, int64_t addend) {
  const elf_description *machine = object_description(symbol->file);
  return machine && machine->relaxation && symbol->section && model_is_code(symbol->section) &&
         addend > 0 &&
         (model_is_section_symbol(symbol) || GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL) &&
         symbol->entry.st_value + addend <= symbol->section->header.sh_size;
}

NevercStatus object_add_relocation(object_builder_ref builder, object_section_ref section,
                                   uint64_t offset, const char *type, object_symbol_ref symbol,
                                   int64_t addend, object_relocation_ref *relocation) {
  TRY(require_relocatable(builder, section->file));
  TRY(builder_require(builder, symbol->file));
  const GElf_Ehdr *header = &section->file->header;
  if (section->header.sh_type == SHT_NOBITS)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' has no bytes, and cannot take relocations",
                section->name);
  if (header->e_ident[EI_CLASS] == ELFCLASS32 && !fits_in_bits(addend, 32))
    return bad_argument("addend", "a number of 32 bits", "%" PRId64, addend);
  uint32_t number = 0;
  TRY(object_relocation_named(header->e_machine, type, &number));
  TRY(check_room(section, offset, object_relocation_width(header->e_machine, number)));

  object_relocation wanted = {
      .section = section, .symbol = symbol, .offset = offset, .type = number};
  if (section_has_implicit_addends(section))
    TRY(set_addend(builder, &wanted, addend));
  else if (needs_label(symbol, addend))
    TRY(add_label(builder, ".Ltarget", symbol->section, symbol->entry.st_value + addend,
                  &wanted.symbol));
  else
    wanted.addend = addend;
  builder_restructure(builder);
  BUILDER_SET(section->has_new_relocations, true);
  object_relocation *added = *relocation = model_add_relocation(wanted);
  builder_added(added, &added->removed);
  use_symbol(added);
  return OK;
}

// Takes the old target's offset in its section out of the addend.
static NevercStatus rebase_addend(object_builder *builder, object_relocation *relocation) {
  uint64_t start = 0;
  TRY(relocation_target_start(relocation, &start));
  if (!start)
    return OK;
  int64_t addend = 0;
  TRY(relocation_addend(relocation, &addend));
  return set_addend(builder, relocation, (int64_t)(addend - start));
}

NevercStatus object_retarget(object_builder_ref builder, object_relocation_ref relocation,
                             object_symbol_ref symbol) {
  TRY(require_relocatable(builder, relocation->section->file));
  TRY(builder_require(builder, symbol->file));
  object_symbol *old = relocation->symbol;
  if (relocation_permits_relaxation(relocation) ||
      (relocation_is_second_half(relocation) && symbol->section != relocation->section))
    return bad_argument("relocation", "one that names its target",
                        "one that belongs to another; retarget that");
  // Through the symbol of a merged section, the addend would select another string or constant.
  if (!model_is_section_symbol(symbol))
    TRY(rebase_addend(builder, relocation));
  else if (old && !model_is_section_symbol(old) && (symbol->section->header.sh_flags & SHF_MERGE))
    TRY(add_label(builder, ".Lstart", symbol->section, 0, &symbol));
  builder_restructure(builder);
  if (old)
    BUILDER_SET(old->uses, old->uses - 1);
  BUILDER_SET(relocation->symbol, symbol);
  model_index_relocation(relocation);
  use_symbol(relocation);
  return OK;
}

NevercStatus object_remove_relocation(object_builder_ref builder,
                                      object_relocation_ref relocation) {
  TRY(require_relocatable(builder, relocation->section->file));
  builder_restructure(builder);
  builder_drop_relocation(builder, relocation);
  // The linker would apply such a permission to the relocation before it.
  object_relocation *permission = relocation->relaxation;
  if (permission && !permission->removed)
    builder_drop_relocation(builder, permission);
  return OK;
}
