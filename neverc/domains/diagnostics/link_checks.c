#include "domains/diagnostics/link_checks.h"

static const trial_symbol *symbol_at(const GArray *symbols, guint index) {
  return &g_array_index(symbols, trial_symbol, index);
}

bool symbols_define(const GArray *symbols, const char *interned_name) {
  for (guint i = 0; i < symbols->len; i++)
    if (symbol_at(symbols, i)->name == interned_name && symbol_at(symbols, i)->is_defined)
      return true;
  return false;
}

// The firm definitions among `symbols` that `others` has too, or else that it lacks.
static GPtrArray *definitions_of(const GArray *symbols, const GArray *others, bool are_shared) {
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < others->len; i++)
    if (symbol_at(others, i)->is_defined)
      g_hash_table_add(names, (void *)symbol_at(others, i)->name);
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; i < symbols->len; i++) {
    const trial_symbol *each = symbol_at(symbols, i);
    if (each->is_defined && !each->is_optional &&
        g_hash_table_contains(names, each->name) == are_shared)
      g_ptr_array_add(found, (void *)each);
  }
  return found;
}

bool definitions_differ(const unit_symbols *self) {
  g_autoptr(GPtrArray) lost = definitions_of(self->before, self->after, false);
  g_autoptr(GPtrArray) gained = definitions_of(self->after, self->before, false);
  return lost->len + gained->len > 0;
}

// The first of the definitions whose name is in `clashes`, which gives a trial_symbol for it.
static link_fault first_clash(const GPtrArray *definitions, GHashTable *clashes, size_t unit,
                              const char *what) {
  for (guint i = 0; i < definitions->len; i++) {
    const trial_symbol *other =
        g_hash_table_lookup(clashes, ((const trial_symbol *)definitions->pdata[i])->name);
    g_autofree char *message = other ? g_strdup_printf("'%s' %s", other->name, what) : NULL;
    if (other)
      return (link_fault){
          other->name, unit, {.message = g_intern_string(message), .place = other->place}};
  }
  return (link_fault){};
}

static GHashTable *missing_symbols(const unit_symbols *units, size_t count) {
  GHashTable *missing = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < count; i++) {
    for (guint k = 0; k < units[i].after->len; k++) {
      const trial_symbol *each = symbol_at(units[i].after, k);
      if (each->is_defined) {
        g_hash_table_add(defined, (void *)each->name);
        g_hash_table_remove(missing, each->name);
      } else if (!each->is_optional && !g_hash_table_contains(defined, each->name)) {
        g_hash_table_insert(missing, (void *)each->name, (void *)each);
      }
    }
  }
  return missing;
}

// Units can belong to different programs, so two that both get a definition are not at fault.
static GHashTable *lasting_definitions(const unit_symbols *units, size_t count) {
  GHashTable *all = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < count; i++) {
    g_autoptr(GPtrArray) kept = definitions_of(units[i].after, units[i].before, true);
    for (guint k = 0; k < kept->len; k++)
      g_hash_table_insert(all, (void *)((const trial_symbol *)kept->pdata[k])->name,
                          kept->pdata[k]);
  }
  return all;
}

link_fault link_find_fault(const unit_symbols *units, size_t count) {
  g_autoptr(GHashTable) missing = missing_symbols(units, count);
  g_autoptr(GHashTable) lasting = lasting_definitions(units, count);
  link_fault found = {};
  for (size_t i = 0; i < count && !found.symbol; i++) {
    g_autoptr(GPtrArray) lost = definitions_of(units[i].before, units[i].after, false);
    g_autoptr(GPtrArray) gained = definitions_of(units[i].after, units[i].before, false);
    found = first_clash(lost, missing, i, "is used, but no unit defines it any more");
    if (!found.symbol)
      found = first_clash(gained, lasting, i, "is defined by two units");
  }
  return found;
}
