#include "domains/object/builder.h"

#include "domains/object/names.h"
#include "host/scope.h"
#include "slots/object.h"

#include <inttypes.h>
#include <string.h>

typedef struct field_record {
  void *field;
  size_t size;
  uint64_t bytes;
} field_record;

static void restore_field(void *record) {
  const field_record *old = record;
  memcpy(old->field, &old->bytes, old->size);
}

void builder_log_field(void *field, size_t size) {
  field_record record = {field, size, 0};
  memcpy(&record.bytes, field, size);
  undo_log(restore_field, &record, sizeof record);
}

typedef struct presence {
  void *part;
  bool *removed;
} presence;

static void toggle_presence(void *record) {
  const presence *change = record;
  *change->removed = !*change->removed;
  (*change->removed ? scope_erase : scope_revive)(change->part);
}

void builder_added(void *part, bool *removed) {
  undo_log(toggle_presence, &(presence){part, removed}, sizeof(presence));
}

void builder_remove(void *part, bool *removed) {
  presence change = {part, removed};
  toggle_presence(&change);
  undo_log(toggle_presence, &change, sizeof change);
}

void builder_restructure(object_builder *builder) {
  if (builder->file->restructured)
    return;
  BUILDER_SET(builder->file->edited, true);
  BUILDER_SET(builder->file->restructured, true);
}

NevercStatus builder_require(const object_builder *builder, const object_file *owner) {
  TRY(transaction_require(&builder->base));
  if (owner != builder->file)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "that is part of another object file");
  return OK;
}

NevercStatus builder_require_name(const char *name) {
  return *name ? OK : bad_argument("name", "a name", "an empty string");
}

#define REFUSE(...) fail(NEVERC_STATUS_VERIFICATION_FAILED, __VA_ARGS__)

static NevercStatus refuse_use(const object_symbol *symbol) {
  const char *name = model_symbol_name(symbol);
  EACH_LIVE (object_section, section, symbol->file->sections)
    EACH_LIVE (object_relocation, relocation, section->relocations)
      if (relocation->symbol == symbol)
        return REFUSE("'%s' was removed, but the relocation at %s+0x%" PRIx64 " refers to it", name,
                      section->name, relocation->offset);
  return REFUSE("'%s' was removed, but it names a section group", name);
}

static bool is_global(const object_symbol *symbol) {
  return !symbol->dynamic && GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL;
}

static NevercStatus verify_place(object_symbol *symbol) {
  uint64_t offset = 0;
  TRY(object_get_symbol_offset(symbol, &offset));
  uint64_t size = symbol->section->header.sh_size;
  if (offset > size || symbol->entry.st_size > size - offset)
    return REFUSE("'%s' lies past the end of '%s'", symbol->name, symbol->section->name);
  return OK;
}

static NevercStatus verify_symbol(const object_symbol *symbol) {
  if (symbol->removed)
    return symbol->uses ? refuse_use(symbol) : OK;
  const GPtrArray *same_name = g_hash_table_lookup(symbol->file->symbols_by_name, symbol->name);
  if (!is_global(symbol) || !same_name)
    return OK;
  EACH_LIVE (object_symbol, other, same_name)
    if (other != symbol && is_global(other) && g_str_equal(other->name, symbol->name))
      return REFUSE("two global symbols are named '%s'", symbol->name);
  return OK;
}

// For a section that was removed, or has shrunk.
static NevercStatus verify_section(const object_section *section) {
  if (section->removed) {
    EACH_LIVE (object_section, dependent, section->dependents)
      return REFUSE("'%s' was removed, but '%s' refers to it", section->name, dependent->name);
    return OK;
  }
  GElf_Half machine = section->file->header.e_machine;
  EACH_LIVE (object_symbol, symbol, section->symbols)
    TRY(verify_place(symbol));
  EACH_LIVE (object_relocation, relocation, section->relocations)
    if (relocation->offset + object_relocation_width(machine, relocation->type) >
        section->header.sh_size)
      return REFUSE("the relocation at %s+0x%" PRIx64 " lies past the end", section->name,
                    relocation->offset);
  return OK;
}

static NevercStatus verify(transaction *base) {
  object_builder *self = (object_builder *)base;
  builder_follow_removals(self);
  for (size_t i = 0; i < self->symbols->len; i++)
    TRY(verify_symbol(self->symbols->pdata[i]));
  for (size_t i = 0; i < self->sections->len; i++)
    TRY(verify_section(self->sections->pdata[i]));
  return OK;
}

static void ended(transaction *base, bool) {
  object_builder *self = (object_builder *)base;
  g_ptr_array_unref(self->sections);
  g_ptr_array_unref(self->symbols);
  g_ptr_array_unref(self->removed_relocations);
}

static const transaction_type OBJECT_TRANSACTION = {
    .size = sizeof(object_builder), .verify = verify, .ended = ended};

NevercStatus object_edit(object_file_ref file, object_builder_ref *builder) {
  if (!file->editable)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "the object cannot be edited at this phase; use an object pass");
  object_builder *self = transaction_begin(&OBJECT_TRANSACTION);
  self->file = file;
  self->sections = g_ptr_array_new();
  self->symbols = g_ptr_array_new();
  self->removed_relocations = g_ptr_array_new();
  *builder = self;
  return OK;
}

NevercStatus object_commit(object_builder_ref builder) {
  return transaction_commit(&builder->base);
}

NevercStatus object_rollback(object_builder_ref builder) {
  return transaction_rollback(&builder->base);
}
