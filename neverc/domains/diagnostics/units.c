#include "domains/diagnostics/units.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/unit_store.h"
#include "engine/ir_linking.h"
#include "engine/trials.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/job.h"
#include "job/options.h"
#include "job/paths.h"

static const char ROOT_MARK[] = "%SRCROOT%/";

// They differ from one run to the next, and say nothing about the code.
static const char *const OUTPUT_OPTIONS[] = {"-o",
                                             "-dependency-file",
                                             "-MT",
                                             "-MP",
                                             "-sys-header-deps",
                                             "-dumpdir",
                                             "-split-dwarf-file",
                                             "-split-dwarf-output",
                                             "-dwarf-debug-flags",
                                             "-record-command-line",
                                             "-fdebug-compilation-dir=",
                                             "-fcoverage-compilation-dir=",
                                             NULL};

static GMutex lock;
static GHashTable *by_job;
static GPtrArray *loaded;

static unit *unit_new(const char *directory) {
  unit *self = g_new(unit, 1);
  *self = (unit){.directory = source_real_path(directory),
                 .arguments = g_ptr_array_new_null_terminated(0, NULL, true),
                 .kept_names = g_array_new(false, false, sizeof(kept_name))};
  return self;
}

static unit *unit_of(const struct job *job) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  by_job = by_job ?: g_hash_table_new(NULL, NULL);
  if (!g_hash_table_contains(by_job, job))
    g_hash_table_insert(by_job, (void *)job, unit_new("."));
  return g_hash_table_lookup(by_job, job);
}

static void add_string(GPtrArray *strings, const char *text) {
  g_ptr_array_add(strings, (char *)g_intern_string(text));
}

// -Wno-everything would hide errors too, such as a call of an undeclared function. The project
// runner passes it, with a -Wno-error that the real build does not have.
static void add_arguments(unit *self, const struct job *job) {
  const char *const *all = job->engine.arguments;
  const char *previous = "";
  for (guint i = 0; i < job->options->len; i++) {
    const struct parsed_option *option = option_at(job->options, i);
    const char *word = all[option->first];
    bool silences = g_str_equal(word, "-Wno-everything") ||
                    (g_str_equal(word, "-Wno-error") && g_str_equal(previous, "-Wno-everything"));
    for (size_t k = 0;
         k < option->span && !silences && !g_strv_contains(OUTPUT_OPTIONS, option->name); k++)
      add_string(self->arguments, all[option->first + k]);
    previous = word;
  }
}

static bool compiles_source(const struct job *job) {
  const char *language = options_value(job->options, "-x") ?: "";
  return job->kind == JOB_COMPILE && job->producers->len == 0 && job->command.inputs[0] &&
         g_file_test(job->command.inputs[0], G_FILE_TEST_IS_REGULAR) &&
         (g_str_has_prefix(language, "c") || g_str_has_prefix(language, "objective-c"));
}

void units_add_job(const struct job *job) {
  if (!findings_are_kept() || !compiles_source(job))
    return;
  unit *self = unit_of(job);
  self->source = source_real_path(job->command.inputs[0]);
  add_arguments(self, job);
  self->is_doubtful = options_have_any(job->options, (const char *[]){"-E", "-Eonly", NULL});
  g_auto(GStrv) files =
      job->engine.compiler ? engine_compiler_user_files(job->engine.compiler) : NULL;
  self->files = files ? g_ptr_array_new() : NULL;
  for (char **each = files; each && *each; each++)
    add_string(self->files, source_real_path(*each));
}

void units_keep_name(kept_name name) {
  if (findings_are_kept())
    g_array_append_val(unit_of(job_current())->kept_names, name);
}

static GPtrArray *all_units(void) {
  GPtrArray *all = loaded ? g_ptr_array_copy(loaded, NULL, NULL) : g_ptr_array_new();
  for (guint i = 0; by_job && i < invocation.jobs->len; i++) {
    unit *own = g_hash_table_lookup(by_job, invocation.jobs->pdata[i]);
    if (own && own->arguments->len)
      g_ptr_array_add(all, own);
  }
  return all;
}

static void guess_arguments(unit *self) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_string(command, paths_program());
  for (guint i = 0; !invocation.jobs && i < invocation.compiler_arguments->len; i++)
    add_string(command, argument_at(invocation.compiler_arguments, i)->value);
  add_string(command, "-xc");
  add_string(command, self->source);
  g_auto(GStrv) arguments = engine_ir_ask_driver((const char *const *)command->pdata, command->len);
  self->is_doubtful = true;
  for (char **each = arguments; *each; each++)
    add_string(self->arguments, *each);
}

GPtrArray *units_in_order(void) {
  for (guint i = 0; loaded && i < loaded->len; i++) {
    unit *each = loaded->pdata[i];
    if (each->is_lost && each->arguments->len == 0 &&
        g_file_test(each->source, G_FILE_TEST_IS_REGULAR))
      guess_arguments(each);
  }
  return all_units();
}

unit *unit_guess(const char *path) {
  unit *self = unit_new(".");
  self->source = path;
  guess_arguments(self);
  return self;
}

static const char *replaced(const char *text, const char *from, const char *to) {
  g_autoptr(GString) result = g_string_new(text);
  g_string_replace(result, from, to, 0);
  return g_intern_string(result->str);
}

static char *with_slash(const char *folder) {
  return g_build_path("/", folder, "/", NULL);
}

// Bytes that are not UTF-8 are kept by escaping them, as a URI does.
static void write_string(json_writer *out, const char *key, const char *text, const char *root) {
  g_autofree char *prefix = with_slash(root);
  g_autofree char *escaped = g_uri_escape_string(text, "!$&'()*+,;=:/?#[]@ \"<>", true);
  g_autofree char *start = g_uri_escape_string(prefix, "!$&'()*+,;=:/?#[]@ \"<>", true);
  engine_json_write_string(out, key, replaced(escaped, start, ROOT_MARK));
}

static const char *read_string(const json *value, const char *root) {
  g_autofree char *prefix = with_slash(root);
  g_autofree char *start = g_uri_escape_string(prefix, "/", true);
  g_autofree char *text = g_uri_unescape_string(
      replaced(engine_json_string(value, NULL) ?: "", ROOT_MARK, start), NULL);
  return g_intern_string(text ?: "");
}

static void write_strings(json_writer *out, const char *key, const GPtrArray *all,
                          const char *root) {
  engine_json_begin_array(out, key);
  for (guint i = 0; i < all->len; i++)
    write_string(out, NULL, all->pdata[i], root);
  engine_json_end(out, 1);
}

static void write_kept_names(json_writer *out, const GArray *all, const char *root) {
  engine_json_begin_array(out, "keptNames");
  for (guint i = 0; i < all->len; i++) {
    const kept_name *each = &g_array_index(all, kept_name, i);
    engine_json_begin_object(out, NULL);
    write_string(out, "path", each->path, root);
    engine_json_write_integer(out, "byteOffset", each->offset);
    write_string(out, "reason", each->reason, root);
    if (each->symbol)
      engine_json_write_string(out, "symbol", each->symbol);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

static const char *store_record(const unit *self, const char *root) {
  json_writer *out = engine_json_writer_new();
  g_autofree char *directory = with_slash(self->directory);
  engine_json_begin_object(out, NULL);
  write_string(out, "directory", directory, root);
  write_strings(out, "arguments", self->arguments, root);
  if (self->files)
    write_strings(out, "files", self->files, root);
  if (self->is_doubtful)
    engine_json_write_bool(out, "doubtful", true);
  engine_json_end(out, 1);
  g_autofree char *text = engine_json_writer_finish(out);
  return unit_store_put(text);
}

static void write_unit(json_writer *out, const unit *self, const char *root) {
  const char *record = self->is_lost ? self->record : store_record(self, root);
  engine_json_begin_object(out, NULL);
  write_string(out, "source", self->source, root);
  if (record)
    engine_json_write_string(out, "record", record);
  if (self->kept_names->len)
    write_kept_names(out, self->kept_names, root);
  engine_json_end(out, 1);
}

void units_write(json_writer *out, const char *root) {
  g_autoptr(GPtrArray) all = all_units();
  engine_json_begin_array(out, "units");
  for (guint i = 0; i < all->len; i++)
    write_unit(out, all->pdata[i], root);
  engine_json_end(out, 1);
}

void units_write_of_job(json_writer *out, const struct job *job, const char *root) {
  const unit *own = by_job ? g_hash_table_lookup(by_job, job) : NULL;
  engine_json_begin_array(out, "units");
  if (own && own->arguments->len)
    write_unit(out, own, root);
  engine_json_end(out, 1);
}

static void load_record(unit *self, const char *root) {
  json *record = unit_store_get(self->record);
  self->is_lost = record == NULL;
  if (!record)
    return;
  self->directory = source_real_path(read_string(engine_json_member(record, "directory"), root));
  self->is_doubtful = engine_json_is_true(engine_json_member(record, "doubtful"));
  const json *item = NULL;
  for (size_t i = 0; (item = engine_json_item(engine_json_member(record, "arguments"), i)); i++)
    add_string(self->arguments, read_string(item, root));
  const json *files = engine_json_member(record, "files");
  self->files = files ? g_ptr_array_new() : NULL;
  for (size_t i = 0; (item = engine_json_item(files, i)); i++)
    add_string(self->files, source_real_path(read_string(item, root)));
  engine_json_free(record);
}

static unit *read_unit(const json *object, const char *root) {
  unit *self = unit_new(".");
  self->source = source_real_path(read_string(engine_json_member(object, "source"), root));
  self->record = g_intern_string(engine_json_string(engine_json_member(object, "record"), NULL));
  load_record(self, root);
  const json *item = NULL;
  for (size_t i = 0; (item = engine_json_item(engine_json_member(object, "keptNames"), i)); i++) {
    kept_name name = {
        source_real_path(read_string(engine_json_member(item, "path"), root)),
        read_string(engine_json_member(item, "reason"), root),
        engine_json_integer(engine_json_member(item, "byteOffset")),
        g_intern_string(engine_json_string(engine_json_member(item, "symbol"), NULL))};
    g_array_append_val(self->kept_names, name);
  }
  return self;
}

void units_read(const json *array, const char *root) {
  loaded = loaded ?: g_ptr_array_new();
  const json *item = NULL;
  for (size_t i = 0; (item = engine_json_item(array, i)); i++)
    if (engine_json_member(item, "source"))
      g_ptr_array_add(loaded, read_unit(item, root));
}
