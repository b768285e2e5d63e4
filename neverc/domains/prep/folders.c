#include "domains/prep/folders.h"

#include "domains/source/unit.h"
#include "host/caching.h"
#include "host/diagnostics.h"
#include "host/option.h"
#include "host/outer_cache.h"
#include "job/invocation.h"

#include <errno.h>

struct prep_folders prep_folders;

typedef struct folder_option {
  const char *spelling, *help;
  const char **value;
} folder_option;

static const folder_option OPTIONS[] = {
    {"--generated-code=", "Write the code that plugins generate there, for you and for gdb",
     &prep_folders.generated_code},
    {"--editor-headers=", "Write headers there that explain plugins' extensions to clangd",
     &prep_folders.editor_headers},
};

static const folder_option *find_option(const char *argument) {
  for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++)
    if (g_str_has_prefix(argument, OPTIONS[i].spelling))
      return &OPTIONS[i];
  return NULL;
}

bool is_prep_folder_option(const char *argument) {
  return find_option(argument);
}

bool prep_folders_take_option(const char *argument) {
  const folder_option *option = find_option(argument);
  if (!option)
    return false;
  const char *folder = argument + strlen(option->spelling);
  if (*folder)
    *option->value = g_intern_string(folder);
  else
    report_error("%s needs the name of a folder", option->spelling);
  // A hit would not write the files. --incremental always runs the front end, which does.
  if (outer_cache_find() != OUTER_CACHE_NONE)
    caching_forbid();
  return true;
}

void prep_folders_print_help(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
    g_autofree char *usage = g_strconcat(OPTIONS[i].spelling, "<dir>", NULL);
    print_help_line(usage, OPTIONS[i].help);
  }
}

char *prep_folder_path(const char *folder, const char *name) {
  g_autofree char *inside = g_canonicalize_filename(name, "/");
  return g_build_filename(folder, inside, NULL);
}

static bool holds(const char *path, const GString *text) {
  g_autofree char *old = NULL;
  size_t size = 0;
  return g_file_get_contents(path, &old, &size, NULL) && size == text->len &&
         memcmp(old, text->str, size) == 0;
}

void prep_folder_write(const char *path, const GString *text) {
  if (invocation_is_cache_probe() || current_task->halted || holds(path, text))
    return;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GError) error = NULL;
  if (g_mkdir_with_parents(folder, 0777) != 0)
    unit_stop(0, "cannot make the folder '%s': %s", folder, g_strerror(errno));
  else if (!g_file_set_contents_full(
               path, text->str, (gssize)text->len,
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &error))
    unit_stop(0, "cannot write '%s': %s", path, error->message);
}
