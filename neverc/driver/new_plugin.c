#include "driver/new_plugin.h"

#include "host/diagnostics.h"
#include "job/arguments.h"
#include "job/paths.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#define OPTION "--new-plugin"
#define USAGE "usage: neverc " OPTION " NAME [--language=python|c]"
// What the templates call the plugin.
#define PLACEHOLDER "my-plugin"

static const struct language {
  const char *name, *test_command;
} LANGUAGES[] = {
    {"python", "python3 -m pytest"},
    {"c", "cmake -B build && cmake --build build && ctest --test-dir build"},
};

bool new_plugin_requested(const GArray *arguments) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  g_autoptr(GPtrArray) unknown = options_all_values(options, OPTION_UNKNOWN);
  for (size_t i = 0; i < unknown->len; i++)
    if (g_str_equal(unknown->pdata[i], OPTION) || g_str_has_prefix(unknown->pdata[i], OPTION "="))
      return true;
  return false;
}

static const struct language *find_language(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(LANGUAGES); i++)
    if (g_ascii_strcasecmp(LANGUAGES[i].name, name) == 0)
      return &LANGUAGES[i];
  return NULL;
}

static bool parse(const GArray *arguments, char **folder, char **language) {
  const GOptionEntry entries[] = {
      {.long_name = "new-plugin", .arg = G_OPTION_ARG_FILENAME, .arg_data = (void *)folder},
      {.long_name = "language", .arg = G_OPTION_ARG_FILENAME, .arg_data = (void *)language},
      {},
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, false);
  g_option_context_add_main_entries(context, entries, NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, "neverc");
  for (size_t i = 0; i < arguments->len; i++)
    g_strv_builder_add(builder, argument_at(arguments, i)->value);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return g_option_context_parse_strv(context, &words, NULL) && *folder && !words[1];
}

static bool copy_template(const char *from, const char *to, const char *name, GError **error) {
  g_autofree char *template = NULL;
  if (!g_file_get_contents(from, &template, NULL, error))
    return false;
  g_autoptr(GString) text = g_string_new(template);
  g_string_replace(text, PLACEHOLDER, name, 0);
  return g_file_set_contents(to, text->str, (gssize)text->len, error);
}

static bool write_project(const char *templates, const char *folder, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GDir) listing = g_dir_open(templates, 0, &error);
  if (!listing)
    return report_error("the templates of the plugin SDK are missing: %s", error->message);
  if (g_mkdir(folder, 0777) != 0)
    return report_error("cannot make the folder '%s': %s", folder, g_strerror(errno));
  g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
  for (const char *file; !error && (file = g_dir_read_name(listing));) {
    g_autofree char *from = g_build_filename(templates, file, NULL);
    char *to = g_build_filename(folder, file, NULL);
    g_ptr_array_add(written, to);
    copy_template(from, to, name, &error);
  }
  if (!error)
    return true;
  for (size_t i = 0; i < written->len; i++)
    g_remove(written->pdata[i]);
  g_rmdir(folder);
  return report_error("%s", error->message);
}

// The project finds the compiler on PATH, so that it holds no path of this machine.
static void print_next_steps(const char *folder, const struct language *language) {
  g_autofree char *quoted_folder = g_shell_quote(folder);
  g_autofree char *quoted_programs = g_shell_quote(paths_program_folder());
  g_autofree char *found = g_find_program_in_path("neverc");
  g_autofree char *found_folder = found ? g_path_get_dirname(found) : NULL;
  printf("Wrote a plugin and its test. To run that:\n");
  if (g_strcmp0(found_folder, paths_program_folder()) != 0)
    printf("  export PATH=%s:\"$PATH\"\n", quoted_programs);
  printf("  cd %s && %s\n", quoted_folder, language->test_command);
}

bool new_plugin_create(const GArray *arguments) {
  g_autofree char *folder = NULL;
  g_autofree char *language_name = NULL;
  if (!parse(arguments, &folder, &language_name))
    return report_error(USAGE);
  const struct language *language = find_language(language_name ? language_name : "python");
  if (!language)
    return report_error("there is no template for '%s'; " USAGE, language_name);
  g_autofree char *name = g_path_get_basename(folder);
  if (strlen(name) > 64 ||
      !g_regex_match_simple("\\A[a-z0-9]+([-_][a-z0-9]+)*\\z", name, G_REGEX_RAW, 0))
    return report_error("'%s' cannot name a plugin: use up to 64 of a-z and 0-9, with '-' or '_' "
                        "between words",
                        name);
  g_autofree char *templates =
      g_build_filename(paths_program_folder(), "../pluginsdk/templates", language->name, NULL);
  if (!write_project(templates, folder, name))
    return false;
  print_next_steps(folder, language);
  return true;
}
