#include "domains/project/recording.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/nolint.h"
#include "domains/diagnostics/pragmas.h"
#include "domains/diagnostics/rewrite.h"
#include "domains/diagnostics/shapes.h"
#include "domains/diagnostics/source_root.h"
#include "domains/diagnostics/tags.h"
#include "domains/diagnostics/units.h"
#include "domains/project/fact_files.h"
#include "domains/project/hooks.h"
#include "domains/project/symbol_ids.h"
#include "engine/incremental.h"
#include "host/rules.h"
#include "host/session.h"
#include "job/language.h"
#include "job/options.h"
#include "job/steps.h"
#include "slots/ast.h"
#include "slots/core.h"

// What has been recorded of one source, in all the jobs that take it further.
typedef struct recording {
  // Interned paths, the source first, and the number of each.
  GPtrArray *files;
  GHashTable *numbers;
  GHashTable *system_files;
  GHashTable *lines;
  bool has_failed;
} recording;

static GMutex lock;
static GHashTable *by_first_job;

static bool is_kept_from_a_plugin(const struct job *job) {
  for (size_t i = 0; job_foreign_language(job) && i < plugin_count(); i++)
    if (project_has_hook(plugin_at(i)) && session_is_c_only(plugin_at(i)->descriptor.Id))
      return true;
  return false;
}

bool job_yields_facts(const struct job *job) {
  return job->kind == JOB_COMPILE && job->command.inputs[0] && !job_reads_ir(job) &&
         !options_have_any(job->options, (const char *[]){"-E", "-Eonly", "-emit-pch", NULL}) &&
         !is_kept_from_a_plugin(job);
}

void recording_start(void) {
  by_first_job = g_hash_table_new(NULL, NULL);
}

bool recording_is_on(void) {
  return by_first_job != NULL;
}

static guint file_number(recording *self, const char *path) {
  path = g_intern_string(path);
  if (!g_hash_table_contains(self->numbers, path)) {
    g_hash_table_insert(self->numbers, (void *)path, GUINT_TO_POINTER(self->files->len));
    g_ptr_array_add(self->files, (void *)path);
  }
  return GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, path));
}

static recording *recording_of(const struct job *job) {
  while (job->producers->len)
    job = job->producers->pdata[0];
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  recording *self = g_hash_table_lookup(by_first_job, job);
  if (self)
    return self;
  self = g_new(recording, 1);
  *self = (recording){g_ptr_array_new(), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), false};
  const char *input = job->command.inputs[0] ?: "-";
  file_number(self, g_str_equal(input, "-") ? "<stdin>" : source_real_path(input));
  g_hash_table_insert(by_first_job, (void *)job, self);
  return self;
}

// The arguments of one call, checked.
typedef struct draft {
  const char *plugin_id, *kind;
  symbol_id symbol, other;
  NevercVariant value;
  source_place place;
  const fixit *fixits;
  size_t fixit_count;
} draft;

static void write_symbol(json_writer *out, const char *key, recording *self, symbol_id id) {
  engine_json_begin_object(out, key);
  if (id.path)
    engine_json_write_integer(out, "file", file_number(self, id.path));
  facts_write_string(out, "key", id.key);
  if (!g_str_equal(id.key, id.name))
    facts_write_string(out, "name", id.name);
  engine_json_end(out, 1);
}

static void write_value(json_writer *out, recording *self, const draft *fact) {
  NevercVariant value = fact->value;
  switch (value.Kind) {
  case NEVERC_VARIANT_BOOL: engine_json_write_bool(out, "flag", value.Bool); break;
  case NEVERC_VARIANT_TEXT: facts_write_text(out, "text", value.Text); break;
  case NEVERC_VARIANT_HANDLE: write_symbol(out, "other", self, fact->other); break;
  case NEVERC_VARIANT_REAL:
    engine_json_write_string(
        out, "real",
        g_ascii_dtostr((char[G_ASCII_DTOSTR_BUF_SIZE]){}, G_ASCII_DTOSTR_BUF_SIZE, value.Real));
    break;
  case NEVERC_VARIANT_INTEGER:
    engine_json_begin_array(out, "integer");
    for (size_t i = 0; i < value.Integer.Count; i++)
      engine_json_write_integer(out, NULL, (int64_t)value.Integer.Words[i]);
    engine_json_end(out, 1);
    break;
  default: break;
  }
}

static void write_control(json_writer *out, const char *tag, severity level) {
  engine_json_begin_object(out, NULL);
  facts_write_string(out, "tag", tag);
  engine_json_write_integer(out, "level", level);
  engine_json_end(out, 1);
}

// Only the unit knows its pragmas, and the NOLINT in the macros that a place comes through.
static void write_controls(json_writer *out, const draft *fact, raw_location caret) {
  engine_json_begin_array(out, "controls");
  for (size_t i = 0; caret && engine_source_has(caret, SOURCE_IN_MACRO) && i <= rule_count(); i++) {
    const char *tag = i < rule_count() ? rule_at(i)->tag : fact->plugin_id;
    if (tag_selects(fact->plugin_id, tag) && nolint_covers(&fact->place, tag))
      write_control(out, tag, SEVERITY_IGNORED);
  }
  for (const struct pragma_mapping *each = pragmas_at(&fact->place); each; each = each->earlier)
    if (tag_selects(fact->plugin_id, each->name))
      write_control(out, each->name, each->level);
  engine_json_end(out, 1);
}

static void write_underlining(json_writer *out, const source_place *place, raw_location caret) {
  source_position at = engine_source_position_of(caret);
  raw_location point = at.start + at.offset;
  raw_range marked =
      engine_source_exact_characters((raw_range){place->range_begin, place->range_end, true});
  if (marked.begin > point || marked.end <= point)
    return;
  engine_json_write_integer(out, "before", point - marked.begin);
  engine_json_write_integer(out, "after", marked.end - point);
}

static void write_place(json_writer *out, recording *self, const draft *fact) {
  struct source_point point = source_point_of(&fact->place);
  if (!point.file)
    return;
  raw_location caret = place_location(&fact->place);
  const char *path = point.file->path ?: "<stdin>";
  if (caret && engine_source_has(caret, SOURCE_IN_SYSTEM_HEADER))
    g_hash_table_add(self->system_files, (void *)path);
  engine_json_begin_object(out, "at");
  engine_json_write_integer(out, "file", file_number(self, path));
  engine_json_write_integer(out, "line", point.line + 1);
  engine_json_write_integer(
      out, "column", (int64_t)(point.offset - source_text_line_start(point.file, point.line)) + 1);
  if (caret)
    write_underlining(out, &fact->place, caret);
  write_controls(out, fact, caret);
  engine_json_end(out, 1);
}

static void write_fix(json_writer *out, recording *self, const draft *fact) {
  for (size_t i = 0; i < fact->fixit_count; i++)
    if (source_refusal(fact->fixits[i].range.begin))
      return;
  engine_json_begin_array(out, "fix");
  for (const fixit *each = fact->fixits; each < fact->fixits + fact->fixit_count; each++) {
    source_position at = engine_source_position_of(each->range.begin);
    engine_json_begin_object(out, NULL);
    engine_json_write_integer(out, "file", file_number(self, source_real_path(at.path)));
    engine_json_write_integer(out, "byteOffset", at.offset);
    engine_json_write_integer(out, "byteLength", each->range.end - each->range.begin);
    facts_write_text(out, "text", (NevercText){each->text, each->size});
    shape_write(out, each->shape);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

static void add_line(recording *self, const draft *fact) {
  json_writer *out = engine_json_writer_new();
  engine_json_begin_object(out, NULL);
  engine_json_write_string(out, "plugin", fact->plugin_id);
  facts_write_string(out, "kind", fact->kind);
  write_symbol(out, "symbol", self, fact->symbol);
  write_value(out, self, fact);
  write_place(out, self, fact);
  if (fact->fixit_count)
    write_fix(out, self, fact);
  engine_json_end(out, 1);
  GString *line = g_string_new("");
  facts_append_line(line, out);
  g_hash_table_add(self->lines, g_string_free(line, false));
}

static NevercStatus identify(NevercVariant given, const char *argument, symbol_id *id) {
  if (given.Kind == NEVERC_VARIANT_TEXT) {
    const char *text = result_text(given.Text.Data ?: "", given.Text.Size);
    *id = (symbol_id){NULL, text, text};
    return strlen(text) == given.Text.Size
               ? OK
               : bad_argument(argument, "a name", "text with a NUL in it");
  }
  if (given.Kind != NEVERC_VARIANT_HANDLE)
    return bad_argument(argument, "a declaration or a name", "%s",
                        given.Kind == NEVERC_VARIANT_NONE ? "none" : "a number");
  NevercASTNode node = {given.Handle.Object, given.Handle.Seal};
  TRY(check_ast_node(node, argument));
  return symbol_id_of(unseal_ast_node(node), argument, id);
}

NevercStatus diagnostics_record_fact(scope_ref scope, const char *kind, NevercVariant symbol,
                                     NevercVariant value, any_ref at, fix_it_list fixits) {
  if (!project_has_hook(scope->plugin))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "nothing would read this fact; register a callback with `whole_project`");
  if (!current_task || current_task->kind != TASK_TRANSLATION_UNIT || !job_of_current_task())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "facts are recorded while a file is compiled, not in %s outside that",
                scope_place(scope));
  // Work that is reused would not record it again.
  effects_note(EFFECT_DIAGNOSTIC);
  draft fact = {scope->plugin->descriptor.Id, kind, .value = value};
  TRY(identify(symbol, "symbol", &fact.symbol));
  if (value.Kind == NEVERC_VARIANT_HANDLE)
    TRY(identify(value, "value", &fact.other));
  TRY(handle_locate(at, "at", &fact.place));
  fixit *in_file = NULL;
  TRY(source_fixits((NevercFixItList){fixits.items, fixits.count}, "fixits", &in_file));
  fact.fixits = in_file;
  fact.fixit_count = in_file ? fixits.count : 0;
  if (recording_is_on())
    add_line(recording_of(job_current()), &fact);
  return OK;
}

void recording_end_job(const struct job *job) {
  if (!recording_is_on() || job->kind != JOB_COMPILE)
    return;
  recording *self = recording_of(job);
  self->has_failed |= job->failed || job->built_in_work != WORK_SUCCEEDED;
  g_auto(GStrv) paths = engine_source_user_files();
  for (char **path = paths; *path; path++)
    if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
      file_number(self, source_real_path(*path));
}

static void write_files(json_writer *out, const recording *self) {
  engine_json_begin_array(out, "files");
  for (guint i = 0; i < self->files->len; i++) {
    const char *path = self->files->pdata[i];
    engine_json_begin_object(out, NULL);
    facts_write_string(out, "path", source_root_relative(path) ?: path);
    if (facts_checksum_of(path))
      engine_json_write_string(out, "sha256", facts_checksum_of(path));
    if (g_hash_table_contains(self->system_files, path))
      engine_json_write_bool(out, "system", true);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

void recording_take_lines(const struct job *job, bool for_file, GString *lines) {
  const recording *self = recording_of(job);
  json_writer *out = engine_json_writer_new();
  engine_json_begin_object(out, NULL);
  facts_write_string(out, "root", source_root());
  engine_json_write_bool(out, "failed", self->has_failed);
  write_files(out, self);
  project_write_plugins(out);
  if (for_file)
    units_write_of_job(out, job, source_root());
  engine_json_end(out, 1);
  facts_append_line(lines, out);
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(self->lines), (GCompareFunc)strcmp);
  for (const GList *each = sorted; each && !self->has_failed; each = each->next)
    g_string_append(lines, each->data);
  g_hash_table_remove_all(self->lines);
}
