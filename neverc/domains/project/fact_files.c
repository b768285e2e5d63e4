#include "domains/project/fact_files.h"

#include "domains/diagnostics/findings.h"
#include "host/diagnostics.h"

#include <stdio.h>

#define SEAL_START "{\"format\": \"neverc-facts\", "
enum { FORMAT_VERSION = 1 };
// LLVM's parser recurses.
enum { MAX_DEPTH = 100 };

static const char DAMAGED[] = "it is damaged or cut short; compile its source again";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json, engine_json_free)

void facts_append_line(GString *lines, json_writer *out) {
  g_autofree char *indented = engine_json_writer_finish(out);
  for (const char *at = indented; *at; at += strspn(at, "\n ")) {
    size_t length = strcspn(at, "\n");
    g_string_append_len(lines, at, (gssize)length);
    at += length;
  }
  g_string_append_c(lines, '\n');
}

void facts_write_text(json_writer *out, const char *key, NevercText text) {
  const char *bytes = text.Data ?: "";
  // GLib takes the NUL at the end of such a list for one of them.
  const char *unescaped = memchr(bytes, 0, text.Size) ? NULL : "!$&'()*+,;=:/?#@ <>";
  g_autofree char *escaped = g_uri_escape_bytes((const void *)bytes, text.Size, unescaped);
  engine_json_write_string(out, key, escaped);
}

void facts_write_string(json_writer *out, const char *key, const char *text) {
  facts_write_text(out, key, (NevercText){text, strlen(text)});
}

GString *facts_read_text(const json *value) {
  const char *escaped = engine_json_string(value, NULL);
  g_autoptr(GBytes) bytes = escaped ? g_uri_unescape_bytes(escaped, -1, NULL, NULL) : NULL;
  return bytes ? g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes))
               : NULL;
}

const char *facts_read_string(const json *value) {
  g_autoptr(GString) text = facts_read_text(value);
  return text ? g_intern_string(text->str) : NULL;
}

static bool nests_too_deep(NevercText line) {
  long depth = 0;
  bool quoted = false;
  for (const char *at = line.Data; at < line.Data + line.Size && depth <= MAX_DEPTH; at++) {
    quoted ^= *at == '"';
    if (quoted)
      at += *at == '\\';
    else
      depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
  }
  return depth > MAX_DEPTH;
}

// NULL if the line has no end, or is no JSON.
static json *take_line(NevercText *rest) {
  const char *end = memchr(rest->Data, '\n', rest->Size);
  if (!end)
    return NULL;
  NevercText line = {rest->Data, end - rest->Data};
  *rest = (NevercText){end + 1, rest->Size - line.Size - 1};
  g_autofree char *error = NULL;
  return nests_too_deep(line) ? NULL : engine_json_parse(line.Data, line.Size, &error);
}

const char *facts_read_lines(NevercText lines, facts_line_reader *read, void *data) {
  const char *problem = NULL;
  while (lines.Size && !problem) {
    g_autoptr(json) line = take_line(&lines);
    problem = line ? read(data, line) : DAMAGED;
  }
  return problem;
}

// A slip such as --write-facts=main.c must not cost the user a file.
static bool holds_something_else(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return g_file_test(path, G_FILE_TEST_EXISTS);
  FILE *stream = g_str_has_suffix(path, FACTS_SUFFIX) ? NULL : fopen(path, "re");
  if (!stream)
    return false;
  char start[sizeof SEAL_START] = "";
  size_t size = fread(start, 1, sizeof start - 1, stream);
  fclose(stream);
  return size && !g_str_equal(start, SEAL_START);
}

bool fact_file_write(const char *path, const GString *lines) {
  if (holds_something_else(path))
    return report_error("--write-facts would replace '%s', which is no file of facts", path);
  g_autofree char *text = g_strdup_printf(
      SEAL_START "\"version\": %d, \"size\": %zu, \"sha256\": \"%s\"}\n%s", FORMAT_VERSION,
      lines->len, source_checksum(lines->str, lines->len), lines->str);
  g_autoptr(GError) error = NULL;
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error) ||
         report_error("cannot write '%s': %s", path, error->message);
}

// Files may have been joined, so another seal can follow the lines.
static const char *read_sealed(NevercText *rest, facts_line_reader *read, void *data) {
  g_autoptr(json) seal = take_line(rest);
  if (g_strcmp0(engine_json_string(engine_json_member(seal, "format"), NULL), "neverc-facts") != 0)
    return "it was not written by --write-facts, or is damaged";
  if (engine_json_integer(engine_json_member(seal, "version")) != FORMAT_VERSION)
    return "it is of a version that this neverc does not know; compile its source again";
  NevercText lines = {rest->Data, engine_json_integer(engine_json_member(seal, "size"))};
  if (lines.Size > rest->Size ||
      g_strcmp0(engine_json_string(engine_json_member(seal, "sha256"), NULL),
                source_checksum(lines.Data, lines.Size)) != 0)
    return DAMAGED;
  *rest = (NevercText){rest->Data + lines.Size, rest->Size - lines.Size};
  return facts_read_lines(lines, read, data);
}

bool fact_file_read(const char *path, facts_line_reader *read, void *data) {
  g_autofree char *bytes = NULL;
  size_t size = 0;
  g_autoptr(GError) error = NULL;
  const char *problem = g_file_get_contents(path, &bytes, &size, &error) ? NULL : error->message;
  for (NevercText rest = {bytes, size}; !problem && (rest.Size || rest.Data == bytes);)
    problem = read_sealed(&rest, read, data);
  return !problem || report_error("cannot take facts from '%s': %s", path, problem);
}

const char *facts_checksum_of(const char *real_path) {
  static GMutex lock;
  static GHashTable *known;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  known = known ?: g_hash_table_new(NULL, NULL);
  real_path = g_intern_string(real_path);
  if (!g_hash_table_contains(known, real_path)) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    bool is_read = g_path_is_absolute(real_path) &&
                   g_file_test(real_path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(real_path, &bytes, &size, NULL);
    g_hash_table_insert(known, (void *)real_path,
                        is_read ? (void *)source_checksum(bytes, size) : NULL);
  }
  return g_hash_table_lookup(known, real_path);
}
