#include "domains/diagnostics/pragmas.h"

#include "domains/diagnostics/findings.h"
#include "engine/warning_groups.h"
#include "host/task.h"

struct change {
  raw_location at;
  const struct pragma_mapping *latest;
};

struct pragmas {
  const struct pragma_mapping *latest;
  GSList *pushed, *owned;
  // struct change, in the unit's order. Null while there is none.
  GArray *changes;
  // What pragmas_set_at has been told, by location, or NULL.
  GHashTable *set;
};

static void release(void *state) {
  struct pragmas *self = state;
  g_slist_free(self->pushed);
  g_slist_free_full(self->owned, g_free);
  g_clear_pointer(&self->changes, g_array_unref);
  g_clear_pointer(&self->set, g_hash_table_unref);
}

static const task_local_type PRAGMAS = {sizeof(struct pragmas), release};

static void change_to(struct pragmas *self, raw_location at, const struct pragma_mapping *latest) {
  if (latest == self->latest)
    return;
  self->latest = latest;
  self->changes = self->changes ?: g_array_new(false, false, sizeof(struct change));
  g_array_append_vals(self->changes, &(struct change){at, latest}, 1);
}

void pragmas_on_push(raw_location) {
  struct pragmas *self = task_local(&PRAGMAS);
  self->pushed = g_slist_prepend(self->pushed, (void *)self->latest);
}

void pragmas_on_pop(raw_location at) {
  struct pragmas *self = task_local(&PRAGMAS);
  if (!self->pushed)
    return;
  change_to(self, at, self->pushed->data);
  self->pushed = g_slist_delete_link(self->pushed, self->pushed);
}

void pragmas_on_mapping(raw_location at, severity level, const char *group) {
  struct pragmas *self = task_local(&PRAGMAS);
  struct pragma_mapping added = {g_intern_string(group), level, self->latest};
  self->owned = g_slist_prepend(self->owned, g_memdup2(&added, sizeof added));
  change_to(self, at, self->owned->data);
}

void pragmas_set_at(raw_location at, const struct pragma_mapping *latest) {
  struct pragmas *self = task_local(&PRAGMAS);
  self->set = self->set ?: g_hash_table_new(NULL, NULL);
  g_hash_table_insert(self->set, GUINT_TO_POINTER(at), (void *)latest);
}

const struct pragma_mapping *pragmas_at(const source_place *place) {
  const struct pragmas *self = current_task ? task_local(&PRAGMAS) : NULL;
  if (self && self->set)
    return g_hash_table_lookup(self->set, GUINT_TO_POINTER(place->location));
  const GArray *changes = self ? self->changes : NULL;
  raw_location caret = changes ? place_location(place) : 0;
  guint before = 0;
  for (guint high = caret ? changes->len : 0; before < high;) {
    guint middle = before + ((high - before) / 2);
    if (engine_source_is_before(g_array_index(changes, struct change, middle).at, caret))
      before = middle + 1;
    else
      high = middle;
  }
  return before ? g_array_index(changes, struct change, before - 1).latest : NULL;
}
