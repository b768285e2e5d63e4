// Each result stands alone, so that the results of many compiles can be put into one list.
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif.h"
#include "domains/diagnostics/shapes.h"
#include "domains/diagnostics/source_root.h"
#include "domains/diagnostics/units.h"
#include "engine/json.h"
#include "host/rules.h"

#include <inttypes.h>

static const char *const LEVELS[] = {"none", "note", "note", "warning", "error", "error"};

// In SARIF's messages a single brace belongs to a placeholder.
static void write_text(json_writer *out, const char *key, const char *text) {
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "{", "{{", 0);
  g_string_replace(escaped, "}", "}}", 0);
  engine_json_begin_object(out, key);
  engine_json_write_string(out, "text", escaped->str);
  engine_json_end(out, 1);
}

static void write_uri(json_writer *out, const char *key, const char *path) {
  g_autofree char *uri = g_path_is_absolute(path) ? g_filename_to_uri(path, NULL, NULL)
                                                  : g_uri_escape_string(path, "/", false);
  engine_json_write_string(out, key, uri);
}

static void write_artifact(json_writer *out, const char *path) {
  const char *relative = source_root_relative(path);
  engine_json_begin_object(out, "artifactLocation");
  write_uri(out, "uri", relative ?: path);
  if (relative)
    engine_json_write_string(out, "uriBaseId", SARIF_ROOT);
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
  shape_write(out, edit->shape);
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
  if (source_root_relative(edit->path))
    write_uri(out, "root", source_root());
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

static GPtrArray *notes_of(const struct finding *self, bool steps) {
  GPtrArray *chosen = g_ptr_array_new();
  for (guint i = 0; i < self->notes->len; i++)
    if (((const struct finding *)self->notes->pdata[i])->is_step == steps)
      g_ptr_array_add(chosen, self->notes->pdata[i]);
  return chosen;
}

static void write_notes(json_writer *out, const struct finding *self) {
  g_autoptr(GPtrArray) notes = notes_of(self, false);
  if (notes->len == 0)
    return;
  engine_json_begin_array(out, "relatedLocations");
  for (guint i = 0; i < notes->len; i++) {
    const struct finding *note = notes->pdata[i];
    engine_json_begin_object(out, NULL);
    engine_json_write_integer(out, "id", i);
    write_text(out, "message", note->message);
    struct span home = finding_home(self->span, self->job);
    write_span(out, note->span.path ? &note->span : &home);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

// The path ends at the finding itself.
static void write_code_flow(json_writer *out, const struct finding *self) {
  g_autoptr(GPtrArray) steps = notes_of(self, true);
  if (steps->len == 0)
    return;
  g_ptr_array_add(steps, (void *)self);
  engine_json_begin_array(out, "codeFlows");
  engine_json_begin_object(out, NULL);
  engine_json_begin_array(out, "threadFlows");
  engine_json_begin_object(out, NULL);
  engine_json_begin_array(out, "locations");
  for (guint i = 0; i < steps->len; i++) {
    const struct finding *step = steps->pdata[i];
    engine_json_begin_object(out, NULL);
    engine_json_begin_object(out, "location");
    write_text(out, "message", step->message);
    write_span(out, &step->span);
    engine_json_end(out, 2);
  }
  engine_json_end(out, 5);
}

static void write_location(json_writer *out, const struct finding *self, const struct span *home) {
  engine_json_begin_array(out, "locations");
  engine_json_begin_object(out, NULL);
  write_span(out, home);
  engine_json_begin_object(out, "properties");
  g_autofree char *surroundings = surroundings_format(&self->fingerprint.surroundings);
  engine_json_write_string(out, "surroundings", surroundings);
  if (home->path != self->span.path)
    engine_json_write_bool(out, "standIn", true);
  engine_json_end(out, 3);
}

// GitHub's code scanning reads only primaryLocationLineHash.
static void write_fingerprints(json_writer *out, const struct finding *self, const char *path) {
  uint64_t with_path = self->fingerprint.identity;
  for (const char *c = source_root_relative(path) ?: path; *c; c++)
    with_path = hash_byte(with_path, *c);
  unsigned number = self->fingerprint.surroundings.occurrence + 1;
  g_autofree char *own = g_strdup_printf("%016" PRIx64 ":%u", self->fingerprint.identity, number);
  g_autofree char *for_github = g_strdup_printf("%016" PRIx64 ":%u", with_path, number);
  engine_json_begin_object(out, "partialFingerprints");
  engine_json_write_string(out, "primaryLocationLineHash", for_github);
  engine_json_write_string(out, SARIF_FINGERPRINT, own);
  engine_json_end(out, 1);
}

static void write_result(json_writer *out, const struct finding *self) {
  engine_json_begin_object(out, NULL);
  engine_json_write_string(out, "ruleId", self->rule);
  if (self->level == SEVERITY_IGNORED)
    engine_json_write_string(out, "kind", "informational");
  engine_json_write_string(out, "level", LEVELS[self->level]);
  write_text(out, "message", self->message);
  struct span home = finding_home(self->span, self->job);
  write_location(out, self, &home);
  write_fingerprints(out, self, home.path);
  write_notes(out, self);
  write_code_flow(out, self);
  if (!self->is_dropped)
    write_fixes(out, self);
  if (self->blocks_fixes) {
    engine_json_begin_object(out, "properties");
    engine_json_write_bool(out, "blocksFixes", true);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

static void write_rule(json_writer *out, const char *id) {
  const rule *named = rule_with_tag(id);
  const char *help = named && named->help ? named->help : id;
  g_autofree char *summary = g_strndup(help, strcspn(help, "\n"));
  engine_json_begin_object(out, NULL);
  engine_json_write_string(out, "id", id);
  write_text(out, "shortDescription", summary);
  write_text(out, "fullDescription", help);
  write_text(out, "help", help);
  g_autofree char *link =
      g_str_has_prefix(id, "-W")
          ? g_strconcat("https://clang.llvm.org/docs/DiagnosticsReference.html#w",
                        id + strlen("-W") + (id[2] == '#'), NULL)
          : g_strdup(named ? named->link : NULL);
  if (link)
    engine_json_write_string(out, "helpUri", link);
  if (named) {
    engine_json_begin_object(out, "defaultConfiguration");
    engine_json_write_bool(out, "enabled", named->level != SEVERITY_IGNORED);
    engine_json_write_string(out, "level", LEVELS[named->level ?: SEVERITY_WARNING]);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

// Every named rule, and then whatever else has a result.
static void write_rules(json_writer *out, const GPtrArray *findings) {
  engine_json_begin_array(out, "rules");
  for (size_t i = 0; i < rule_count(); i++)
    write_rule(out, rule_at(i)->tag);
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < findings->len; i++) {
    const char *id = ((const struct finding *)findings->pdata[i])->rule;
    if (!rule_with_tag(id) && g_hash_table_add(written, (void *)id))
      write_rule(out, id);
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
  write_rules(out, findings);
  engine_json_end(out, 2);
  engine_json_begin_object(out, "originalUriBaseIds");
  engine_json_begin_object(out, SARIF_ROOT);
  write_uri(out, "uri", source_root());
  engine_json_end(out, 2);
  engine_json_begin_array(out, "invocations");
  engine_json_begin_object(out, NULL);
  engine_json_write_bool(out, "executionSuccessful", succeeded);
  engine_json_end(out, 2);
  engine_json_begin_object(out, "properties");
  units_write(out, source_root());
  engine_json_end(out, 1);
  engine_json_write_string(out, "columnKind", "unicodeCodePoints");
  engine_json_begin_array(out, "results");
  for (guint i = 0; i < findings->len; i++)
    write_result(out, findings->pdata[i]);
  engine_json_end(out, 4);
  return engine_json_writer_finish(out);
}
