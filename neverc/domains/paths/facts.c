#include "domains/paths/facts.h"

#include <string.h>

// Sets of GBytes.
static thread_local GHashTable *maps, *records;
static thread_local GStringChunk *texts;

static GHashTable *new_set(void) {
  return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

void facts_begin(void) {
  maps = new_set();
  records = new_set();
  texts = g_string_chunk_new(4096);
}

void facts_leave_function(void) {
  g_hash_table_remove_all(maps);
}

void facts_end(void) {
  g_hash_table_unref(maps);
  g_hash_table_unref(records);
  g_string_chunk_free(texts);
}

// Takes the memory.
static const void *share(GHashTable *set, void *bytes, size_t size) {
  g_autoptr(GBytes) wanted = g_bytes_new_take(bytes, size);
  GBytes *known = g_hash_table_lookup(set, wanted);
  if (!known)
    g_hash_table_add(set, known = g_bytes_ref(wanted));
  return g_bytes_get_data(known, NULL);
}

const void *unique(const void *bytes, size_t size) {
  return share(records, g_memdup2(bytes, size), size);
}

const char *unique_text(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert_const(texts, text);
}

const fact *facts_find(facts_ref facts, const char *key) {
  EACH_FACT (each, facts)
    if (each->key == key)
      return each;
  return NULL;
}

const void *facts_get(facts_ref facts, const char *key) {
  const fact *found = facts_find(facts, key);
  return found ? found->data : NULL;
}

facts_ref facts_with(facts_ref facts, fact changed) {
  const fact *old = facts_find(facts, changed.key);
  if (old ? old->data == changed.data && old->subject == changed.subject : !changed.data)
    return facts;
  size_t count = (facts ? facts->count : 0) - (old != NULL) + (changed.data != NULL);
  if (!count)
    return NULL;
  size_t size = sizeof *facts + count * sizeof changed;
  struct path_facts *made = g_malloc0(size);
  bool is_placed = !changed.data;
  EACH_FACT (each, facts) {
    if (!is_placed && strcmp(each->key, changed.key) >= 0) {
      made->items[made->count++] = changed;
      is_placed = true;
    }
    if (each != old)
      made->items[made->count++] = *each;
  }
  if (!is_placed)
    made->items[made->count++] = changed;
  return share(maps, made, size);
}
