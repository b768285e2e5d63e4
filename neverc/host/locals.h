// State that a domain keeps for one scope or task, found by the address of its type.
#pragma once

#include <glib.h>
#include <stdalign.h>
#include <stddef.h>

typedef struct local_entry {
  struct local_entry *next;
  const void *type;
  alignas(max_align_t) char state[];
} local_entry;

// Adds zeroed state at the front if the list has none of this type.
static inline void *local_state(local_entry **list, const void *type, size_t size) {
  for (local_entry *entry = *list; entry; entry = entry->next)
    if (entry->type == type)
      return entry->state;
  local_entry *added = g_malloc0(sizeof *added + size);
  added->next = *list;
  added->type = type;
  *list = added;
  return added->state;
}

// Frees an entry that is in the list.
static inline void local_remove(local_entry **list, local_entry *entry) {
  while (*list != entry)
    list = &(*list)->next;
  *list = entry->next;
  g_free(entry);
}
