// Each result stands alone, so that the results of many compiles can be put into one list.
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif.h"
#include "engine/json.h"

static void write_text(json_writer *out, const char *key, const char *text) {
  json_begin_object(out, key);
  json_write_string(out, "text", text);
  json_end(out, 1);
}

static void write_artifact(json_writer *out, const char *path) {
  g_autofree char *uri = g_path_is_absolute(path) ? g_filename_to_uri(path, NULL, NULL)
                                                  : g_uri_escape_string(path, "/", false);
  json_begin_object(out, "artifactLocation");
  json_write_string(out, "uri", uri);
  json_end(out, 1);
}

static void write_if_known(json_writer *out, const char *key, unsigned value) {
  if (value)
    json_write_integer(out, key, value);
}

static void write_span(json_writer *out, const struct span *span) {
  if (!span->path)
    return;
  json_begin_object(out, "physicalLocation");
  write_artifact(out, span->path);
  if (span->line) {
    json_begin_object(out, "region");
    json_write_integer(out, "startLine", span->line);
    write_if_known(out, "startColumn", span->column);
    write_if_known(out, "endLine", span->end_line);
    write_if_known(out, "endColumn", span->end_column);
    json_end(out, 1);
  }
  json_end(out, 1);
}

static void write_replacement(json_writer *out, const struct source_edit *edit) {
  json_begin_object(out, NULL);
  json_begin_object(out, "deletedRegion");
  json_write_integer(out, "byteOffset", edit->offset);
  json_write_integer(out, "byteLength", edit->length);
  json_end(out, 1);
  json_begin_object(out, "insertedContent");
  if (g_utf8_validate_len(edit->text->str, edit->text->len, NULL)) {
    json_write_string(out, "text", edit->text->str);
  } else {
    g_autofree char *encoded = g_base64_encode((const void *)edit->text->str, edit->text->len);
    json_write_string(out, "binary", encoded);
  }
  json_end(out, 2);
}

static int compare_files(const void *left, const void *right) {
  const struct source_edit *a = *(void *const *)left;
  const struct source_edit *b = *(void *const *)right;
  return strcmp(a->path, b->path) ?: g_strcmp0(a->checksum, b->checksum);
}

static void begin_change(json_writer *out, const struct source_edit *edit) {
  json_begin_object(out, NULL);
  write_artifact(out, edit->path);
  json_begin_object(out, "properties");
  json_write_string(out, edit->checksum ? "sha256" : "refusal", edit->checksum ?: edit->refusal);
  json_end(out, 1);
  json_begin_array(out, "replacements");
}

static void write_fix(json_writer *out, const struct finding *fix) {
  if (fix->edits->len == 0)
    return;
  json_begin_object(out, NULL);
  write_text(out, "description", fix->message);
  if (fix->level == SEVERITY_NOTE) {
    json_begin_object(out, "properties");
    json_write_bool(out, "suggestion", true);
    json_end(out, 1);
  }
  json_begin_array(out, "artifactChanges");
  g_autoptr(GPtrArray) edits = g_ptr_array_copy(fix->edits, NULL, NULL);
  g_ptr_array_sort(edits, compare_files);
  for (guint i = 0; i < edits->len; i++) {
    if (i == 0 || compare_files(&edits->pdata[i - 1], &edits->pdata[i]) != 0) {
      json_end(out, i ? 2 : 0);
      begin_change(out, edits->pdata[i]);
    }
    write_replacement(out, edits->pdata[i]);
  }
  json_end(out, 4);
}

static void write_fixes(json_writer *out, const struct finding *self) {
  bool any = self->edits->len > 0;
  for (guint i = 0; i < self->notes->len; i++)
    any |= ((const struct finding *)self->notes->pdata[i])->edits->len > 0;
  if (!any)
    return;
  json_begin_array(out, "fixes");
  write_fix(out, self);
  for (guint i = 0; i < self->notes->len; i++)
    write_fix(out, self->notes->pdata[i]);
  json_end(out, 1);
}

static void write_notes(json_writer *out, const GPtrArray *notes) {
  if (notes->len == 0)
    return;
  json_begin_array(out, "relatedLocations");
  for (guint i = 0; i < notes->len; i++) {
    const struct finding *note = notes->pdata[i];
    json_begin_object(out, NULL);
    json_write_integer(out, "id", i);
    write_text(out, "message", note->message);
    write_span(out, &note->span);
    json_end(out, 1);
  }
  json_end(out, 1);
}

static void write_result(json_writer *out, const struct finding *self) {
  static const char *const LEVELS[] = {"none", "note", "note", "warning", "error", "error"};
  json_begin_object(out, NULL);
  json_write_string(out, "ruleId", self->rule);
  if (self->level == SEVERITY_IGNORED)
    json_write_string(out, "kind", "informational");
  json_write_string(out, "level", LEVELS[self->level]);
  write_text(out, "message", self->message);
  if (self->span.path) {
    json_begin_array(out, "locations");
    json_begin_object(out, NULL);
    write_span(out, &self->span);
    json_end(out, 2);
  }
  write_notes(out, self->notes);
  if (!self->is_dropped)
    write_fixes(out, self);
  if (self->blocks_fixes) {
    json_begin_object(out, "properties");
    json_write_bool(out, "blocksFixes", true);
    json_end(out, 1);
  }
  json_end(out, 1);
}

char *sarif_format(const GPtrArray *findings, bool succeeded) {
  json_writer *out = json_writer_new();
  json_begin_object(out, NULL);
  json_write_string(out, "$schema",
                    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                    "sarif-schema-2.1.0.json");
  json_write_string(out, "version", "2.1.0");
  json_begin_array(out, "runs");
  json_begin_object(out, NULL);
  json_begin_object(out, "tool");
  json_begin_object(out, "driver");
  json_write_string(out, "name", "neverc");
  json_write_string(out, "version", NEVERC_VERSION);
  json_end(out, 2);
  json_begin_array(out, "invocations");
  json_begin_object(out, NULL);
  json_write_bool(out, "executionSuccessful", succeeded);
  json_end(out, 2);
  json_write_string(out, "columnKind", "unicodeCodePoints");
  json_begin_array(out, "results");
  for (guint i = 0; i < findings->len; i++)
    write_result(out, findings->pdata[i]);
  json_end(out, 4);
  return json_writer_finish(out);
}
