#include "domains/diagnostics/rename_checks.h"

#include "domains/diagnostics/name_index.h"
#include "domains/diagnostics/rechecking.h"
#include "domains/diagnostics/shapes.h"
#include "domains/diagnostics/units.h"
#include "engine/trials.h"
#include "host/diagnostics.h"

#define INTERN_PRINTF(...) intern_and_free(g_strdup_printf(__VA_ARGS__))

static const char *intern_and_free(char *text) {
  g_autofree char *owned = text;
  return g_intern_string(owned);
}

static void *place_key(const char *path, uint32_t offset) {
  return (void *)INTERN_PRINTF("%u %s", offset, path);
}

static const char *old_name_of(const struct fix_plan *plan, const struct source_edit *edit) {
  const struct fixed_file *file = g_hash_table_lookup(plan->by_path, edit->path);
  return intern_and_free(name_without_splices(file->before->str + edit->offset, edit->length));
}

static GPtrArray *renaming_edits(const struct fix_plan *plan) {
  GPtrArray *edits = g_ptr_array_new();
  for (guint i = 0; i < plan->edits->len; i++) {
    struct source_edit *edit = plan->edits->pdata[i];
    if (shape_renames(edit->shape) && !edit->refusal)
      g_ptr_array_add(edits, edit);
  }
  return edits;
}

// The places and symbols that must stay, each with its kept_name if a unit has refused it.
static GHashTable *kept_by_units(void) {
  GHashTable *kept = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) units = units_in_order();
  for (guint i = 0; i < units->len; i++) {
    const GArray *names = ((const unit *)units->pdata[i])->kept_names;
    for (guint k = 0; k < names->len; k++) {
      kept_name *name = &g_array_index(names, kept_name, k);
      g_hash_table_insert(kept, place_key(name->path, name->offset), name);
      if (name->symbol)
        g_hash_table_insert(kept, (void *)name->symbol, name);
    }
  }
  return kept;
}

void renames_drop_partial(struct fix_plan *plan) {
  g_autoptr(GPtrArray) edits = renaming_edits(plan);
  g_autoptr(GHashTable) kept = kept_by_units();
  g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
  for (bool spreads = true; spreads;) {
    spreads = false;
    for (guint i = 0; i < edits->len; i++) {
      const struct source_edit *edit = edits->pdata[i];
      void *place = place_key(edit->path, edit->offset);
      void *symbol =
          edit->shape->kind == EDIT_RENAME_SYMBOL ? (void *)old_name_of(plan, edit) : place;
      if (edit->fix->is_dropped) {
        spreads |= !g_hash_table_contains(kept, place) && g_hash_table_insert(kept, place, NULL);
        spreads |= !g_hash_table_contains(kept, symbol) && g_hash_table_insert(kept, symbol, NULL);
      } else if (g_hash_table_contains(kept, place) || g_hash_table_contains(kept, symbol)) {
        spreads = edit->fix->is_dropped = true;
        const kept_name *cause =
            g_hash_table_lookup(kept, place) ?: g_hash_table_lookup(kept, symbol);
        if (cause && g_hash_table_add(told, (void *)cause->reason))
          report_warning("no unit renames '%s', since one cannot: %s", old_name_of(plan, edit),
                         cause->reason);
      }
    }
  }
}

// All that the units and the fixes say of one name.
typedef struct symbol_facts {
  const trial_symbol *any, *unedited;
  bool is_defined, is_needed;
  // Two names that it is to get, and two that are to become it.
  const char *new_names[2], *old_names[2];
} symbol_facts;

static symbol_facts *facts_of(GHashTable *all, const char *name) {
  if (!g_hash_table_contains(all, name))
    g_hash_table_insert(all, (void *)name, g_new0(symbol_facts, 1));
  return g_hash_table_lookup(all, name);
}

static void note_name(const char *names[2], const char *name) {
  names[names[0] && names[0] != name] = name;
}

static const char *at(const trial_symbol *symbol) {
  return symbol->place.path ? INTERN_PRINTF("%s:%u:%u", source_real_path(symbol->place.path),
                                            symbol->place.line, symbol->place.column)
                            : "a macro's expansion";
}

static const char *obstacle(GHashTable *all, const char *old, const char *new) {
  const symbol_facts *from = facts_of(all, old);
  const symbol_facts *to = facts_of(all, new);
  if (to->any)
    return INTERN_PRINTF("'%s' is taken by another unit, at %s", new, at(to->any));
  if (to->old_names[1])
    return INTERN_PRINTF("'%s' is taken, since '%s' is to get that name too", new,
                         to->old_names[to->old_names[0] == old]);
  if (from->new_names[1])
    return INTERN_PRINTF("another unit renames it to '%s'",
                         from->new_names[from->new_names[0] == new]);
  if (from->unedited)
    return INTERN_PRINTF("another unit keeps that name, at %s", at(from->unedited));
  if (from->is_needed && !from->is_defined)
    return INTERN_PRINTF("it is declared at %s, but none of the units defines it", at(from->any));
  return NULL;
}

static void add_symbols(GHashTable *all, const GArray *symbols, GHashTable *edited) {
  for (guint i = 0; i < symbols->len; i++) {
    const trial_symbol *symbol = &g_array_index(symbols, trial_symbol, i);
    symbol_facts *facts = g_hash_table_lookup(all, symbol->name);
    if (!facts)
      continue;
    facts->any = facts->any && !symbol->is_defined ? facts->any : symbol;
    facts->is_defined |= symbol->is_defined;
    facts->is_needed |= !symbol->is_optional;
    if (!symbol->place.path ||
        !g_hash_table_contains(
            edited, place_key(source_real_path(symbol->place.path), symbol->place.offset)))
      facts->unedited = symbol;
  }
}

void renames_check_symbols(struct fix_plan *plan) {
  g_autoptr(GPtrArray) edits = renaming_edits(plan);
  g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) edited = g_hash_table_new(NULL, NULL);
  for (guint i = edits->len; i-- > 0;) {
    const struct source_edit *edit = edits->pdata[i];
    if (edit->fix->is_dropped || edit->shape->kind != EDIT_RENAME_SYMBOL) {
      g_ptr_array_remove_index_fast(edits, i);
      continue;
    }
    const char *old = old_name_of(plan, edit);
    const char *new = g_intern_string(edit->text->str);
    note_name(facts_of(all, old)->new_names, new);
    note_name(facts_of(all, new)->old_names, old);
    g_hash_table_add(edited, place_key(edit->path, edit->offset));
  }
  if (edits->len == 0)
    return;
  g_autoptr(GPtrArray) units = units_in_order();
  g_autoptr(GArray) symbols = symbols_of_units(units);
  add_symbols(all, symbols, edited);
  for (guint i = 0; i < edits->len; i++) {
    struct source_edit *edit = edits->pdata[i];
    const char *old = old_name_of(plan, edit);
    const char *reason = obstacle(all, old, g_intern_string(edit->text->str));
    if (reason)
      edit->refusal = INTERN_PRINTF("'%s' cannot become '%s': %s", old, edit->text->str, reason);
  }
}
