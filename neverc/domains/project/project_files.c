#include "domains/project/project_files.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif_reader.h"
#include "domains/diagnostics/source_root.h"
#include "domains/project/fact_files.h"
#include "domains/project/folders.h"
#include "engine/project.h"

// By the interned path under which a unit has named it, and by its real one.
static GHashTable *known;
static size_t source_count;

static project_file *file_at(const char *path) {
  known = known ?: g_hash_table_new(NULL, NULL);
  path = g_intern_string(path);
  project_file *self = g_hash_table_lookup(known, path);
  if (self)
    return self;
  const char *real = g_path_is_absolute(path) ? source_real_path(path) : path;
  self = g_hash_table_lookup(known, real);
  if (!self) {
    self = g_new(project_file, 1);
    *self = (project_file){.path = real, .name = source_root_relative(real) ?: real};
    g_hash_table_insert(known, (void *)real, self);
  }
  g_hash_table_insert(known, (void *)path, self);
  return self;
}

// Outside git, each compile of a recursive make takes its own folder for the root. Any other root
// is that of another checkout.
static const char *root_here(const char *recorded) {
  bool is_same_tree = g_str_has_prefix(recorded, source_root()) ||
                      (source_root_is_guessed() && g_str_has_prefix(source_root(), recorded));
  return is_same_tree && g_file_test(recorded, G_FILE_TEST_IS_DIR) ? recorded : source_root();
}

static const char *problem_with(const project_file *file, const char *what) {
  g_autofree char *text = g_strdup_printf("'%s' %s", file->name, what);
  return g_intern_string(text);
}

// A header that is missing may have been generated on another machine.
static const char *compare_with_disk(project_file *self, const json *entry, bool is_source) {
  const char *recorded = facts_read_string(engine_json_member(entry, "sha256"));
  const char *present = facts_checksum_of(self->path);
  bool is_system = engine_json_is_true(engine_json_member(entry, "system"));
  self->is_system |= is_system;
  self->is_elsewhere |= !recorded || present != recorded;
  if (recorded && !present && is_source)
    return problem_with(self, "is not here; delete its facts if it is gone, or else give all "
                              "commands the same folder as --source-root=");
  return recorded && present && present != recorded && !is_system
             ? problem_with(self, "has changed since; compile again")
             : NULL;
}

const char *project_files_read(const json *line, GPtrArray *files, const char **root) {
  *root = root_here(facts_read_string(engine_json_member(line, "root")) ?: "");
  const json *entry = NULL;
  EACH_ITEM (entry, engine_json_member(line, "files")) {
    const char *name = facts_read_string(engine_json_member(entry, "path"));
    if (!name)
      return "a file has no path";
    bool is_made_up = *name == '<' && !engine_json_member(entry, "sha256");
    g_autofree char *path = g_strconcat(*name == '/' || is_made_up ? "" : *root, name, NULL);
    project_file *file = file_at(path);
    const char *problem = compare_with_disk(file, entry, files->len == 0);
    if (problem)
      return problem;
    g_ptr_array_add(files, file);
  }
  if (files->len == 0)
    return "a unit has no source";
  project_file *source = files->pdata[0];
  source_count += !source->is_source;
  source->is_source = true;
  return engine_json_is_true(engine_json_member(line, "failed"))
             ? problem_with(source, "did not compile")
             : NULL;
}

size_t project_source_count(void) {
  return source_count;
}

static bool has_suffix(const char *path, const char *const *suffixes) {
  return g_strv_contains(suffixes, strrchr(path, '.') ?: "");
}

static bool is_source_name(const char *path) {
  return has_suffix(path, (const char *[]){".c", ".cc", ".cpp", ".cxx", ".m", ".s", ".S", NULL});
}

static bool is_code_name(const char *path) {
  return is_source_name(path) ||
         has_suffix(path, (const char *[]){".h", ".hh", ".hpp", ".inc", ".def", ".y", ".l", ".asm",
                                           ".ld", ".lds", NULL});
}

static void add_code_below(const char *folder, GHashTable *paths) {
  FTS *walk = folder_walk(folder);
  for (const FTSENT *each; (each = folder_next_file(walk));)
    if (is_code_name(each->fts_name) && g_file_test(each->fts_path, G_FILE_TEST_IS_REGULAR))
      g_hash_table_add(paths, (void *)source_real_path(each->fts_path));
  fts_close(walk);
}

// A build in a folder of its own can have its sources outside the root.
GList *project_list_paths(void) {
  g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) outside = g_hash_table_new(NULL, NULL);
  g_autoptr(GList) files = known ? g_hash_table_get_values(known) : NULL;
  add_code_below(source_root(), paths);
  for (const GList *each = files; each; each = each->next) {
    const project_file *file = each->data;
    if (!file->is_system && !file->is_elsewhere)
      g_hash_table_add(paths, (void *)file->path);
    g_autofree char *folder = g_path_get_dirname(file->path);
    if (file->is_source && g_path_is_absolute(file->name) &&
        g_hash_table_add(outside, (void *)g_intern_string(folder)))
      add_code_below(folder, paths);
  }
  return g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)strcmp);
}

const char *project_find_stray_source(void) {
  g_autoptr(GList) paths = project_list_paths();
  for (const GList *each = paths; each; each = each->next)
    if (is_source_name(each->data) && !g_hash_table_contains(known, each->data))
      return source_root_relative(each->data) ?: each->data;
  return NULL;
}

const char *project_file_shown_path(const project_file *self) {
  static char *here;
  here = here ?: g_build_filename(source_real_path("."), "/", NULL);
  return self->path + (g_str_has_prefix(self->path, here) ? strlen(here) : 0);
}

raw_location project_file_start(project_file *self) {
  if (!self->start && !self->is_elsewhere)
    self->start = engine_source_load_file(project_file_shown_path(self), self->is_system);
  return self->start;
}
