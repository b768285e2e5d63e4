// A checker has a folder, and a unit has a file in it. Its first line is a digest of the summaries
// that it was made with. Each other line is a form, with tabs between its fields.
#include "domains/paths/summaries.h"

#include "domains/ast/kinds.h"
#include "domains/paths/references.h"
#include "host/diagnostics.h"
#include "host/receipt.h"
#include "host/task.h"
#include "job/job.h"
#include "job/options.h"

#include <inttypes.h>
#include <stdlib.h>

// A function that moves data between more places than this is treated as unknown.
enum { MAX_FORMS = 64, MAX_POINTERS = 3 };

enum { FUNCTION, ROLE, X, Y, CONDITION, BOUND, CAUSE, LINE, COLUMN, FILE_NAME, FIELD_COUNT };

typedef struct exchange {
  // The names of the checker's folder and the unit's file, and what that had in the last round.
  char *folder, *file, *old_text;
  // Of the lines that concern the unit, and of its own: from a function's name to a GPtrArray.
  GHashTable *given, *made;
  char *digest;
  bool is_unchanged;
} exchange;

static const char *chosen_folder;
static thread_local exchange current;

void summaries_use_folder(const char *folder) {
  chosen_folder = folder;
}

static const char *new_folder(void) {
  static const char *folder;
  if (g_once_init_enter(&folder))
    g_once_init_leave(&folder, g_getenv(NEW_SUMMARIES_VARIABLE) ?: "");
  return folder;
}

bool summaries_are_being_made(void) {
  return *new_folder();
}

void summaries_announce(void) {
  receipt_note("checkers", "declared");
}

static GHashTable *new_line_table(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *lines_of(GHashTable *table, const char *function) {
  GPtrArray *lines = g_hash_table_lookup(table, function);
  if (!lines)
    g_hash_table_insert(table, (void *)function, lines = g_ptr_array_new());
  return lines;
}

static int compare_lines(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *sorted_text(GHashTable *table) {
  g_autoptr(GPtrArray) all = g_ptr_array_new_null_terminated(1, NULL, true);
  GHashTableIter each;
  g_hash_table_iter_init(&each, table);
  for (GPtrArray *lines; g_hash_table_iter_next(&each, NULL, (void **)&lines);)
    if (lines->len <= MAX_FORMS)
      g_ptr_array_extend(all, lines, NULL, NULL);
  g_ptr_array_sort(all, compare_lines);
  return g_strjoinv("\n", (char **)all->pdata);
}

static const char *unless_empty(const char *text) {
  return *text ? unique_text("%s", text) : NULL;
}

static bool parse_line(const char *line, call_form *form) {
  g_auto(GStrv) fields = g_strsplit(line, "\t", FIELD_COUNT);
  if (g_strv_length(fields) != FIELD_COUNT)
    return false;
  g_autofree char *file = g_strcompress(fields[FILE_NAME]);
  *form = (call_form){.role = strtoul(fields[ROLE], NULL, 10),
                      .function = unique_text("%s", fields[FUNCTION]),
                      .x = unless_empty(fields[X]),
                      .y = unless_empty(fields[Y]),
                      .bound = strtoll(fields[BOUND], NULL, 10),
                      .is_summary = true,
                      .cause = unless_empty(fields[CAUSE]),
                      .file = unless_empty(file),
                      .line = strtoul(fields[LINE], NULL, 10),
                      .column = strtoul(fields[COLUMN], NULL, 10)};
  form->is_conditional = comparison_parse(fields[CONDITION], &form->relation) > 0;
  return form->role <= FORM_KNOWN;
}

static size_t pointers_in(const char *name) {
  size_t count = 0;
  for (; name && *name; name++)
    count += *name == '*';
  return count;
}

void summary_add(call_form form) {
  if (!summaries_are_being_made() || MAX(pointers_in(form.x), pointers_in(form.y)) > MAX_POINTERS)
    return;
  g_autofree char *file = g_strescape(form.file ?: "", NULL);
  const char *line = unique_text("%s\t%u\t%s\t%s\t%s\t%" PRId64 "\t%s\t%u\t%u\t%s", form.function,
                                 form.role, form.x ?: "", form.y ?: "",
                                 form.is_conditional ? comparison_text(form.relation) : "",
                                 form.bound, form.cause ?: "", form.line, form.column, file);
  GPtrArray *lines = lines_of(current.made, unique_text("%s", form.function));
  if (lines->len <= MAX_FORMS && !g_ptr_array_find(lines, line, NULL))
    g_ptr_array_add(lines, (void *)line);
}

void summary_locate(call_form *form, source_place place) {
  source_presumed at = place.location ? engine_source_presume(place.location)
                                      : (source_presumed){place.file, place.line, place.column, 0};
  bool is_absolute = options_have(job_current()->options, "-fdiagnostics-absolute-paths");
  g_autofree char *real = at.file && is_absolute ? realpath(at.file, NULL) : NULL;
  form->file = unique_text("%s", real ?: at.file ?: "");
  form->line = at.line;
  form->column = at.column;
}

bool summaries_say(const char *function, form_role role) {
  const GPtrArray *lines = g_hash_table_lookup(current.given, unique_text("%s", function));
  call_form form;
  for (guint i = 0; lines && i < lines->len; i++)
    if (parse_line(lines->pdata[i], &form) && form.role == role)
      return true;
  return false;
}

static void add_name(void *declaration, void *, void *names) {
  if (node_is(declaration, NODE_FunctionDecl) && function_is_external(declaration))
    g_hash_table_insert(names, (void *)unique_text("%s", function_plain_name(declaration)),
                        declaration);
}

// From the names of the external functions that the unit uses or defines to their declarations.
static GHashTable *functions_by_name(void) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) defined = external_functions();
  g_hash_table_foreach(unit_references()->users, add_name, names);
  g_hash_table_foreach(defined, add_name, names);
  return names;
}

// `owners` has the file that summarises each function, or "" if several do, as when a project has
// several programs.
static void take_lines(const char *file, char *text, GHashTable *names, GHashTable *owners) {
  char *rest = NULL;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    g_autofree char *name = g_strndup(line, strcspn(line, "\t"));
    const ast_node *function = g_hash_table_lookup(names, name);
    call_form form;
    if (!function || !parse_line(line, &form) ||
        (form.role != FORM_HAND_OVER && function_definition(function)))
      continue;
    GPtrArray *lines = lines_of(current.given, form.function);
    if (!g_ptr_array_find(lines, unique_text("%s", line), NULL))
      g_ptr_array_add(lines, (void *)unique_text("%s", line));
    const char *owner = g_hash_table_lookup(owners, form.function);
    if (form.role != FORM_HAND_OVER)
      g_hash_table_insert(owners, (void *)form.function,
                          (void *)(!owner || owner == file ? file : ""));
  }
}

static void note_name(void *name, void *, void *) {
  receipt_note("summary", "%s/%s", current.folder, (const char *)name);
}

static void read_folder(const char *path) {
  g_autoptr(GHashTable) names = functions_by_name();
  g_hash_table_foreach(names, note_name, NULL);
  if (summaries_are_being_made())
    receipt_note("own", "%s/%s", current.folder, current.file);
  g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *file = g_build_filename(path, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
      continue;
    if (g_str_equal(name, current.file))
      current.old_text = g_strdup(text);
    take_lines(unique_text("%s", name), text, names, owners);
  }
  GHashTableIter each;
  g_hash_table_iter_init(&each, owners);
  for (char *function, *owner; g_hash_table_iter_next(&each, (void **)&function, (void **)&owner);)
    if (!*owner)
      g_hash_table_remove(current.given, function);
}

static void add_forms(form_table *forms, char *text) {
  const char *skipped = NULL, *previous = NULL;
  char *rest = NULL;
  call_form form;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (!parse_line(line, &form) || form.role == FORM_HAND_OVER)
      continue;
    if (form.function != previous && forms_name(forms, form.function))
      skipped = form.function;
    if (form.function != skipped)
      forms_add(forms, form);
    previous = form.function;
  }
}

static char *digest_of(const char *text) {
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

bool summaries_begin(form_table *forms, const char *tag) {
  current = (exchange){.given = new_line_table(), .made = new_line_table()};
  const char *old_folder = chosen_folder ?: g_getenv(SUMMARIES_VARIABLE);
  if (!old_folder && !summaries_are_being_made())
    return true;
  g_autofree char *source = realpath(current_task->name, NULL);
  current.folder = digest_of(tag);
  current.file = digest_of(source ?: current_task->name);
  g_autofree char *path = old_folder ? g_build_filename(old_folder, current.folder, NULL) : NULL;
  if (path)
    read_folder(path);
  g_autofree char *text = sorted_text(current.given);
  current.digest = digest_of(text);
  add_forms(forms, text);
  current.is_unchanged = summaries_are_being_made() && current.old_text &&
                         g_str_has_prefix(current.old_text, current.digest);
  return !current.is_unchanged;
}

static bool write_file(const char *folder, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GError) error = NULL;
  g_mkdir_with_parents(folder, 0700);
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error) ||
         report_error("cannot write summaries: %s", error->message);
}

static bool save(void) {
  g_autofree char *folder = g_build_filename(new_folder(), current.folder, NULL);
  if (current.is_unchanged)
    return write_file(folder, current.file, current.old_text);
  g_autofree char *lines = sorted_text(current.made);
  g_autofree char *text = g_strconcat(current.digest, "\n", lines, NULL);
  const char *old_lines = current.old_text ? strchr(current.old_text, '\n') : NULL;
  return write_file(folder, current.file, text) &&
         ((old_lines && g_str_equal(old_lines + 1, lines)) ||
          write_file(new_folder(), SUMMARIES_CHANGED, ""));
}

bool summaries_end(void) {
  bool is_saved = !summaries_are_being_made() || save();
  g_free(current.folder);
  g_free(current.file);
  g_free(current.old_text);
  g_free(current.digest);
  g_hash_table_unref(current.given);
  g_hash_table_unref(current.made);
  return is_saved;
}
