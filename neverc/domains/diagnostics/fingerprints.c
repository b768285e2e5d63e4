#include "domains/diagnostics/fingerprints.h"

uint64_t fingerprint_hash_message(uint64_t hash, const char *message) {
  for (const char *at = message; *at; at++) {
    hash = hash_byte(hash, *at);
    if (*at == ':' || (at - message >= 4 && strncmp(at - 4, "line ", 5) == 0))
      at += strspn(at + 1, G_CSET_DIGITS);
  }
  return hash;
}

static uint64_t hash_text(const char *rule, const char *message) {
  uint64_t hash = HASH_START;
  for (const char *at = rule; *at; at++)
    hash = hash_byte(hash, *at);
  return fingerprint_hash_message(hash_byte(hash, 0), message);
}

// What has been found in a file so far.
struct tally {
  // By a hash of the text and the offset of each finding.
  GHashTable *counts;
  // The last answer of `column_without_blanks`, so that a long line is not read again each time.
  size_t offset, column;
};

static void tally_free(void *self) {
  g_hash_table_unref(((struct tally *)self)->counts);
  g_free(self);
}

static struct tally *tally_of(struct source_text *file) {
  struct tally *self = g_datalist_get_data(&file->indexes, "tally");
  if (self)
    return self;
  self = g_new0(struct tally, 1);
  self->counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  g_datalist_set_data_full(&file->indexes, "tally", self, tally_free);
  return self;
}

static size_t column_without_blanks(struct source_point point) {
  struct tally *last = tally_of(point.file);
  size_t start = source_text_line_start(point.file, point.line);
  if (last->offset <= start || last->offset > point.offset)
    *last = (struct tally){last->counts, start, 0};
  for (; last->offset < point.offset; last->offset++)
    last->column += !g_ascii_isspace(point.file->text[last->offset]);
  return last->column;
}

static unsigned count_at(struct source_point point, uint64_t key) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(tally_of(point.file)->counts, &key));
}

struct fingerprint fingerprint_of(struct source_point point, const char *rule,
                                  const char *message) {
  uint64_t text = hash_text(rule, message);
  if (!point.file)
    return (struct fingerprint){.identity = text};
  uint64_t hash = hash_number(text, line_hash(point.file, point.line));
  hash = hash_number(hash, column_without_blanks(point));
  hash = hash_number(hash, count_at(point, hash_number(text, point.offset)));
  return (struct fingerprint){hash, line_surroundings(point.file, point.line)};
}

void fingerprint_count(struct source_point point, const char *rule, const char *message) {
  uint64_t key = hash_number(hash_text(rule, message), point.offset);
  if (point.file)
    g_hash_table_insert(tally_of(point.file)->counts, g_memdup2(&key, sizeof key),
                        GUINT_TO_POINTER(count_at(point, key) + 1));
}

enum { WORD_COUNT = sizeof(struct surroundings) / sizeof(uint32_t) };

char *surroundings_format(const struct surroundings *self) {
  uint32_t words[WORD_COUNT];
  memcpy(words, self, sizeof words);
  GString *text = g_string_new("");
  for (size_t i = 0; i < WORD_COUNT; i++)
    g_string_append_printf(text, i ? " %x" : "%x", words[i]);
  return g_string_free(text, false);
}

bool surroundings_parse(const char *text, struct surroundings *self) {
  g_auto(GStrv) parts = g_strsplit(text, " ", WORD_COUNT);
  uint32_t words[WORD_COUNT];
  for (size_t i = 0; i < WORD_COUNT; i++) {
    uint64_t word = 0;
    if (!parts[i] || !g_ascii_string_to_unsigned(parts[i], 16, 0, UINT32_MAX, &word, NULL))
      return false;
    words[i] = word;
  }
  memcpy(self, words, sizeof words);
  return true;
}
