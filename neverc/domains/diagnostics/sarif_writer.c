// Each result stands alone, so that the results of many compiles can be put into one list.
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif.h"
#include "engine/json.h"

static void write_text(json_writer *out, const char *key, const char *text) {
  engine_json_begin_object(out, key);
  engine_json_write_string(out, "text", text);
  engine_json_end(out, 1);
}

static void write_artifact(json_writer *out, const char *path) {
  g_autofree char *uri = g_path_is_absolute(path) ? g_filename_to_uri(path, NULL, NULL)
                                                  : g_uri_escape_string(path, "/", false);
  engine_json_begin_object(out, "artifactLocation");
  engine_json_write_string(out, "uri", uri);
  engine_json_end(out, 1);
}

static void write_if_known(json_writer *out, const char *key, unsigned value) {
  if (value)
    engine_json_write_integer(out, key, value);
}

static void write_span(json_writer *out, const struct span *span) {
  if (!span->path)
    return;
  engine_json_begin_object(out, "physicalLocation");
  write_artifact(out, span->path);
  if (span->line) {
    engine_json_begin_object(out, "region");
    engine_json_write_integer(out, "startLine", span->line);
    write_if_known(out, "startColumn", span->column);
    write_if_known(out, "endLine", span->end_line);
    write_if_known(out, "endColumn", span->end_column);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

static void write_replacement(json_writer *out, const struct source_edit *edit) {
  engine_json_begin_object(out, NULL);
  engine_json_begin_object(out, "deletedRegion");
  engine_json_write_integer(out, "byteOffset", edit->offset);
  engine_json_write_integer(out, "byteLength", edit->length);
  engine_json_end(out, 1);
  engine_json_begin_object(out, "insertedContent");
  if (g_utf8_validate_len(edit->text->str, edit->text->len, NULL)) {
    engine_json_write_string(out, "text", edit->text->str);
  } else {
    g_autofree char *encoded = g_base64_encode((const void *)edit->text->str, edit->text->len);
    engine_json_write_string(out, "binary", encoded);
  }
  engine_json_end(out, 2);
}

static int compare_files(const void *left, const void *right) {
  const struct source_edit *a = *(void *const *)left;
  const struct source_edit *b = *(void *const *)right;
  return strcmp(a->path, b->path) ?: g_strcmp0(a->checksum, b->checksum);
}

static void begin_change(json_writer *out, const struct source_edit *edit) {
  engine_json_begin_object(out, NULL);
  write_artifact(out, edit->path);
  engine_json_begin_object(out, "properties");
  engine_json_write_string(out, edit->checksum ? "sha256" : "refusal",
                           edit->checksum ?: edit->refusal);
  engine_json_end(out, 1);
  engine_json_begin_array(out, "replacements");
}

static void write_fix(json_writer *out, const struct finding *fix) {
  if (fix->edits->len == 0)
    return;
  engine_json_begin_object(out, NULL);
  write_text(out, "description", fix->message);
  if (fix->level == SEVERITY_NOTE) {
    engine_json_begin_object(out, "properties");
    engine_json_write_bool(out, "suggestion", true);
    engine_json_end(out, 1);
  }
  engine_json_begin_array(out, "artifactChanges");
  g_autoptr(GPtrArray) edits = g_ptr_array_copy(fix->edits, NULL, NULL);
  g_ptr_array_sort(edits, compare_files);
  for (guint i = 0; i < edits->len; i++) {
    if (i == 0 || compare_files(&edits->pdata[i - 1], &edits->pdata[i]) != 0) {
      engine_json_end(out, i ? 2 : 0);
      begin_change(out, edits->pdata[i]);
    }
    write_replacement(out, edits->pdata[i]);
  }
  engine_json_end(out, 4);
}

static void write_fixes(json_writer *out, const struct finding *self) {
  bool any = self->edits->len > 0;
  for (guint i = 0; i < self->notes->len; i++)
    any |= ((const struct finding *)self->notes->pdata[i])->edits->len > 0;
  if (!any)
    return;
  engine_json_begin_array(out, "fixes");
  write_fix(out, self);
  for (guint i = 0; i < self->notes->len; i++)
    write_fix(out, self->notes->pdata[i]);
  engine_json_end(out, 1);
}

static void write_notes(json_writer *out, const GPtrArray *notes) {
  if (notes->len == 0)
    return;
  engine_json_begin_array(out, "relatedLocations");
  for (guint i = 0; i < notes->len; i++) {
    const struct finding *note = notes->pdata[i];
    engine_json_begin_object(out, NULL);
    engine_json_write_integer(out, "id", i);
    write_text(out, "message", note->message);
    write_span(out, &note->span);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

static void write_result(json_writer *out, const struct finding *self) {
  static const char *const LEVELS[] = {"none", "note", "note", "warning", "error", "error"};
  engine_json_begin_object(out, NULL);
  engine_json_write_string(out, "ruleId", self->rule);
  if (self->level == SEVERITY_IGNORED)
    engine_json_write_string(out, "kind", "informational");
  engine_json_write_string(out, "level", LEVELS[self->level]);
  write_text(out, "message", self->message);
  if (self->span.path) {
    engine_json_begin_array(out, "locations");
    engine_json_begin_object(out, NULL);
    write_span(out, &self->span);
    engine_json_end(out, 2);
  }
  write_notes(out, self->notes);
  if (!self->is_dropped)
    write_fixes(out, self);
  if (self->blocks_fixes) {
    engine_json_begin_object(out, "properties");
    engine_json_write_bool(out, "blocksFixes", true);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

char *sarif_format(const GPtrArray *findings, bool succeeded) {
  json_writer *out = engine_json_writer_new();
  engine_json_begin_object(out, NULL);
  engine_json_write_string(out, "$schema",
                           "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                           "sarif-schema-2.1.0.json");
  engine_json_write_string(out, "version", "2.1.0");
  engine_json_begin_array(out, "runs");
  engine_json_begin_object(out, NULL);
  engine_json_begin_object(out, "tool");
  engine_json_begin_object(out, "driver");
  engine_json_write_string(out, "name", "neverc");
  engine_json_write_string(out, "version", NEVERC_VERSION);
  engine_json_end(out, 2);
  engine_json_begin_array(out, "invocations");
  engine_json_begin_object(out, NULL);
  engine_json_write_bool(out, "executionSuccessful", succeeded);
  engine_json_end(out, 2);
  engine_json_write_string(out, "columnKind", "unicodeCodePoints");
  engine_json_begin_array(out, "results");
  for (guint i = 0; i < findings->len; i++)
    write_result(out, findings->pdata[i]);
  engine_json_end(out, 4);
  return engine_json_writer_finish(out);
}
