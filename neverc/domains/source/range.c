// Source ranges, and the slots of SOURCE_LOCATION that take one.
#include "slots/source.h"

#include "domains/source/location.h"

static guint hash_range(const void *key) {
  const raw_range *range = key;
  return range->begin * 0x9e3779b1U + range->end;
}

static gboolean same_range(const void *left, const void *right) {
  const raw_range *a = left;
  const raw_range *b = right;
  return a->begin == b->begin && a->end == b->end && a->is_token_range == b->is_token_range;
}

static void release_ranges(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

source_range_ref source_range_from_raw(raw_range raw) {
  static const task_local_type interned = {sizeof(GHashTable *), release_ranges};
  if (!raw.begin || !raw.end)
    return NULL;
  GHashTable **ranges = task_local(&interned);
  if (!*ranges)
    *ranges = g_hash_table_new_full(hash_range, same_range, g_free, NULL);
  raw_range *range = g_hash_table_lookup(*ranges, &raw);
  if (!range) {
    range = g_memdup2(&raw, sizeof raw);
    g_hash_table_add(*ranges, range);
  }
  return range;
}

void source_range_locate(source_range_ref range, source_place *place) {
  place->location = range->begin;
  if (!range->is_token_range && range->begin == range->end)
    return;
  place->range_begin = range->begin;
  place->range_end = range->is_token_range
                         ? range->end
                         : engine_source_related(range->end - 1, SOURCE_TOKEN_START);
}

NevercText source_text_with_plain_newlines(const char *text, size_t size) {
  char *copy = result_alloc(size + 1);
  size_t length = 0;
  for (size_t i = 0; i < size; i++)
    if (text[i] != '\r' || i + 1 == size || text[i + 1] != '\n')
      copy[length++] = text[i];
  return (NevercText){copy, length};
}

enum { MAX_RECENT_READS = 64 };

typedef struct read_log {
  GHashTable *last_reads;
  size_t count;
  GArray *recent;
  // From the end of each range whose end was asked for, to the latest such range's start.
  GHashTable *starts;
  uint64_t callback;
} read_log;

static void release_reads(void *state) {
  g_hash_table_unref(((read_log *)state)->last_reads);
  g_hash_table_unref(((read_log *)state)->starts);
  g_array_unref(((read_log *)state)->recent);
}

static read_log *task_reads(void) {
  static const task_local_type type = {sizeof(read_log), release_reads};
  read_log *log = task_local(&type);
  if (!log->last_reads) {
    log->last_reads = g_hash_table_new(NULL, NULL);
    log->starts = g_hash_table_new(NULL, NULL);
    log->recent = g_array_new(false, false, sizeof(raw_range));
  }
  uint64_t callback = current_scope ? current_scope->keys[LIFETIME_CALLBACK] : 0;
  if (log->callback != callback)
    g_array_set_size(log->recent, 0);
  log->callback = callback;
  return log;
}

// The table hashes the low half alone.
static void *key_of(raw_range range) {
  return GSIZE_TO_POINTER((size_t)range.begin << 32 | hash_range(&range));
}

size_t source_last_read(raw_range characters) {
  return GPOINTER_TO_SIZE(g_hash_table_lookup(task_reads()->last_reads, key_of(characters)));
}

const GArray *source_recent_reads(void) {
  return task_reads()->recent;
}

raw_location source_start_of_end(raw_location end) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(task_reads()->starts, GUINT_TO_POINTER(end)));
}

static void note_read(raw_range characters) {
  read_log *log = task_reads();
  g_hash_table_insert(log->last_reads, key_of(characters), GSIZE_TO_POINTER(++log->count));
  if (log->recent->len == MAX_RECENT_READS)
    g_array_remove_range(log->recent, 0, MAX_RECENT_READS / 2);
  g_array_append_val(log->recent, characters);
}

NevercText source_characters_text(raw_range characters) {
  note_read(characters);
  source_position from = engine_source_position_of(characters.begin);
  source_position to = engine_source_position_of(characters.end);
  uint32_t end = to.start == from.start ? MAX(to.offset, from.offset) : from.size;
  return source_text_with_plain_newlines(from.text + from.offset, end - from.offset);
}

static raw_range characters_of(source_range_ref range) {
  raw_range exact = engine_source_exact_characters(*range);
  return exact.begin ? exact : engine_source_expanded_characters(*range);
}

NevercStatus source_location_get_range_begin(source_range_ref range, source_location_ref *begin) {
  *begin = source_location_from_raw(range->begin);
  return OK;
}

NevercStatus source_location_get_range_end(source_range_ref range, source_location_ref *end) {
  raw_range characters = characters_of(range);
  g_hash_table_insert(task_reads()->starts, GUINT_TO_POINTER(characters.end),
                      GUINT_TO_POINTER(characters.begin));
  *end = source_location_from_raw(characters.end);
  return OK;
}

NevercStatus source_location_get_file_range(source_range_ref range, source_range_ref *exact) {
  *exact = source_range_from_raw(engine_source_exact_characters(*range));
  return OK;
}

NevercStatus source_location_get_range_text(source_range_ref range, NevercText *text) {
  *text = source_characters_text(characters_of(range));
  return OK;
}

NevercStatus source_location_print_range(source_range_ref range, NevercText *text) {
  return source_location_get_range_text(range, text);
}

NevercStatus source_location_range_contains(source_range_ref range, source_location_ref location,
                                            bool *result) {
  raw_range characters = characters_of(range);
  source_position position = engine_source_position_of(source_location_raw(location));
  raw_location point = position.start + position.offset;
  *result = !engine_source_is_before(point, characters.begin) &&
            engine_source_is_before(point, characters.end);
  return OK;
}
