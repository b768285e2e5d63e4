// Tables with strings for keys, which last as long as the task.
#pragma once

#include "host/task.h"

#include <glib.h>

static inline void ir_release_table(void *table) {
  g_clear_pointer((GHashTable **)table, g_hash_table_unref);
}

// `type` is {sizeof(GHashTable *), ir_release_table}. The table owns its keys.
static inline GHashTable *ir_task_table(const task_local_type *type) {
  GHashTable **table = (GHashTable **)task_local(type);
  if (!*table)
    *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return *table;
}
