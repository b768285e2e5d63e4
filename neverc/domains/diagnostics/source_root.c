#include "domains/diagnostics/source_root.h"

#include "domains/diagnostics/findings.h"
#include "host/diagnostics.h"
#include "job/arguments.h"
#include "job/invocation.h"

static const char *given;
static bool is_guessed;

static char *as_folder(const char *path) {
  return g_build_filename(source_real_path(path), "/", NULL);
}

bool source_root_set(const char *folder) {
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
    return report_error("--source-root=%s is not a folder", folder);
  given = folder;
  return true;
}

static const char *first_input(void) {
  g_autoptr(GArray) options =
      arguments_parse(invocation.compiler_arguments ?: invocation.arguments);
  g_autoptr(GPtrArray) inputs = options_all_values(options, OPTION_INPUT);
  return inputs->len ? source_real_path(inputs->pdata[0]) : NULL;
}

const char *source_root_first_input(void) {
  return first_input() ?: source_real_path(source_root());
}

// Null if the real path is in no work tree.
static char *work_tree_of(const char *path) {
  g_autofree char *marker = g_build_filename(path, ".git", NULL);
  if (g_file_test(marker, G_FILE_TEST_EXISTS))
    return as_folder(path);
  g_autofree char *parent = g_path_get_dirname(path);
  return g_str_equal(parent, path) ? NULL : work_tree_of(parent);
}

// The work tree around the working folder comes first, since the input may be in its submodule.
static char *find_root(void) {
  const char *input = first_input();
  bool has_file = input && g_path_is_absolute(input);
  g_autofree char *around = work_tree_of(source_real_path("."));
  char *of_input =
      has_file && !(around && g_str_has_prefix(input, around)) ? work_tree_of(input) : NULL;
  is_guessed = !of_input && !around;
  return of_input ?: g_steal_pointer(&around) ?: as_folder(".");
}

const char *source_root(void) {
  static char *root;
  if (g_once_init_enter(&root))
    g_once_init_leave(&root, given ? as_folder(given) : find_root());
  return root;
}

bool source_root_is_guessed(void) {
  source_root();
  return is_guessed;
}

const char *source_root_relative(const char *path) {
  return g_str_has_prefix(path, source_root()) ? path + strlen(source_root()) : NULL;
}
