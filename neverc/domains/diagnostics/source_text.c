#include "domains/diagnostics/source_text.h"

#include "domains/diagnostics/findings.h"
#include "domains/source/virtual_files.h"
#include "host/receipt.h"
#include "job/job.h"
#include "job/options.h"

// A job without plugins has no task to keep this in.
struct job_texts {
  const struct job *job;
  bool is_preprocessed;
  // By the address of the compiler's buffer, or by the interned name of a file on disk.
  GHashTable *known;
};

static void text_free(void *data) {
  struct source_text *self = data;
  if (!self)
    return;
  g_datalist_clear(&self->indexes);
  g_array_unref(self->line_starts);
  g_free(self);
}

static void texts_free(void *data) {
  g_hash_table_unref(((struct job_texts *)data)->known);
  g_free(data);
}

static struct job_texts *current_texts(void) {
  static GPrivate of_thread = G_PRIVATE_INIT(texts_free);
  const struct job *job = job_current();
  struct job_texts *self = g_private_get(&of_thread);
  if (self && self->job == job)
    return self;
  const char *language = job ? options_value(job->options, "-x") : NULL;
  self = g_new(struct job_texts, 1);
  *self = (struct job_texts){job, language && g_str_has_suffix(language, "cpp-output"),
                             g_hash_table_new_full(NULL, NULL, NULL, text_free)};
  g_private_replace(&of_thread, self);
  return self;
}

static struct source_text *text_new(const char *path, const char *text, size_t size) {
  struct source_text *self = g_new(struct source_text, 1);
  *self = (struct source_text){path ? source_real_path(path) : NULL, text, size,
                               g_array_new(false, false, sizeof(uint32_t)), NULL};
  uint32_t start = size - source_without_bom((NevercText){text, size}).Size;
  g_array_append_val(self->line_starts, start);
  for (uint32_t next = start + 1; next <= size; next++)
    if (text[next - 1] == '\n' || (text[next - 1] == '\r' && (next == size || text[next] != '\n')))
      g_array_append_val(self->line_starts, next);
  return self;
}

static struct source_text *text_on_disk(const char *path) {
  char *text = NULL;
  size_t size = 0;
  receipt_note_file(path);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &size, NULL))
    return NULL;
  struct source_text *self = text_new(path, text, MIN(size, INT32_MAX));
  g_datalist_set_data_full(&self->indexes, "contents", text, g_free);
  return self;
}

unsigned source_text_line_at(const struct source_text *self, size_t offset) {
  unsigned low = 0;
  for (unsigned high = self->line_starts->len; high - low > 1;) {
    unsigned middle = low + ((high - low) / 2);
    *(source_text_line_start(self, middle) <= offset ? &low : &high) = middle;
  }
  return low;
}

struct source_point source_point_in(const char *path, unsigned line, unsigned column) {
  GHashTable *known = current_texts()->known;
  path = g_intern_string(path);
  if (!g_hash_table_contains(known, path))
    g_hash_table_insert(known, (void *)path, text_on_disk(path));
  struct source_text *file = g_hash_table_lookup(known, path);
  if (!file || line == 0 || line > file->line_starts->len)
    return (struct source_point){};
  size_t offset = source_text_line_start(file, line - 1) + MAX(column, 1) - 1;
  return (struct source_point){file, MIN(offset, source_text_line_start(file, line)), line - 1};
}

struct source_point source_point_of(const source_place *place) {
  raw_location caret = place_location(place);
  if (!caret)
    return place->file ? source_point_in(place->file, place->line, place->column)
                       : (struct source_point){};
  struct job_texts *texts = current_texts();
  if (texts->is_preprocessed) {
    source_presumed named = engine_source_presume(caret);
    struct source_point original = source_point_in(named.file, named.line, named.column);
    if (original.file)
      return original;
  }
  source_position at = engine_source_position_of(caret);
  // Clang's scratch space grows, and has nothing that a user wrote.
  if (!at.path && !engine_source_has(caret, SOURCE_IN_MAIN_FILE))
    return (struct source_point){};
  struct source_text *file = g_hash_table_lookup(texts->known, at.text);
  if (!file)
    g_hash_table_insert(texts->known, (void *)at.text, file = text_new(at.path, at.text, at.size));
  return (struct source_point){file, at.offset, source_text_line_at(file, at.offset)};
}
