#include "job/arguments.h"

#include "job/options.h"
#include "job/paths.h"
#include "job/report.h"

#include <string.h>
#include <unistd.h>

// Files that name each other twice multiply, so their number is limited as well as their depth.
enum { MAX_FILE_DEPTH = 32, MAX_FILES = 10000 };

struct expansion {
  GArray *arguments;
  GArray *trailing;   // What configuration files mark with `$`: it follows the command line.
  GPtrArray *folders; // Where configuration files are looked for.
  enum argument_syntax response_syntax;
  unsigned depth, files;
};

GArray *arguments_new(void) {
  return g_array_new(false, false, sizeof(struct argument));
}

static GPtrArray *files_consulted;

static void note_consulted(const char *path) {
  if (!files_consulted)
    files_consulted = g_ptr_array_new_null_terminated(0, NULL, true);
  g_ptr_array_add(files_consulted, (char *)g_intern_string(path));
}

char **arguments_files_consulted(void) {
  static char *none[] = {NULL};
  return files_consulted ? (char **)files_consulted->pdata : none;
}

static bool expand(struct expansion *expansion, struct argument argument);

static char **split_file(struct expansion *expansion, const char *path,
                         enum argument_syntax syntax) {
  g_autofree char *bytes = NULL;
  g_autoptr(GError) error = NULL;
  size_t size = 0;
  char **values = NULL;
  if (expansion->depth == MAX_FILE_DEPTH)
    print_error(STDERR_FILENO,
                "argument files are nested more than %d deep at '%s'; does it name itself?",
                MAX_FILE_DEPTH, path);
  else if (++expansion->files > MAX_FILES)
    print_error(STDERR_FILENO, "more than %d argument files, at '%s'", MAX_FILES, path);
  else if (!g_file_get_contents(path, &bytes, &size, &error))
    print_error(STDERR_FILENO, "%s", error->message);
  else if (!(values = engine_split_arguments(bytes, size, syntax)))
    print_error(STDERR_FILENO, "'%s' starts as UTF-16 but is not valid UTF-16", path);
  return values;
}

static bool expand_file(struct expansion *expansion, const char *path,
                        enum argument_origin origin) {
  g_autofree char **values = split_file(
      expansion, path,
      origin == ORIGIN_CONFIGURATION_FILE ? SYNTAX_CONFIGURATION : expansion->response_syntax);
  bool ok = values != NULL;
  const char *source = g_intern_string(path);
  note_consulted(path);
  expansion->depth++;
  for (size_t i = 0; ok && values[i]; i++)
    ok = expand(expansion, (struct argument){values[i], origin, source, i + 1});
  expansion->depth--;
  return ok;
}

static char *find_configuration(const struct expansion *expansion, const char *name) {
  for (size_t i = 0; i < expansion->folders->len; i++) {
    g_autofree char *path = g_build_filename(expansion->folders->pdata[i], name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
    note_consulted(path);
  }
  return NULL;
}

// A name with a slash is a path, which starts at `base`; any other is looked for.
static bool expand_configuration(struct expansion *expansion, const char *name, const char *base) {
  g_autofree char *path =
      strchr(name, '/') ? g_canonicalize_filename(name, base) : find_configuration(expansion, name);
  if (path)
    return expand_file(expansion, path, ORIGIN_CONFIGURATION_FILE);
  g_autofree char *folders = g_strjoinv(", ", (char **)expansion->folders->pdata);
  return print_error(STDERR_FILENO,
                     "configuration file '%s' cannot be found in %s; write ./%s for a file in the "
                     "working folder",
                     name, folders, name);
}

static bool expand_configured(struct expansion *expansion, struct argument argument) {
  g_autofree char *absolute = g_canonicalize_filename(argument.source, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  GString *text = g_string_new(argument.value);
  g_string_replace(text, "<CFGDIR>", folder, 0);
  const char *value = g_string_free(text, false);
  if (value[0] == '@') {
    g_autofree char *path = g_canonicalize_filename(value + 1, folder);
    return expand_file(expansion, path, ORIGIN_CONFIGURATION_FILE);
  }
  if (g_str_has_prefix(value, "--config="))
    return expand_configuration(expansion, value + strlen("--config="), folder);
  bool trails = value[0] == '$' && value[1];
  argument.value = value + trails;
  g_array_append_val(trails ? expansion->trailing : expansion->arguments, argument);
  return true;
}

static bool expand(struct expansion *expansion, struct argument argument) {
  if (argument.origin == ORIGIN_CONFIGURATION_FILE)
    return expand_configured(expansion, argument);
  // As in GCC and Clang, @name is an ordinary argument when there is no such file.
  if (argument.value[0] == '@' && g_file_test(argument.value + 1, G_FILE_TEST_EXISTS))
    return expand_file(expansion, argument.value + 1, ORIGIN_RESPONSE_FILE);
  g_array_append_val(expansion->arguments, argument);
  return true;
}

GArray *arguments_expand_response_files(int argc, char **argv) {
  g_autoptr(GArray) arguments = arguments_new();
  bool windows = g_strv_contains((const char *const *)argv, "--rsp-quoting=windows");
  struct expansion expansion = {.arguments = arguments,
                                .response_syntax = windows ? SYNTAX_WINDOWS : SYNTAX_POSIX};
  for (int i = 1; i < argc; i++)
    if (!expand(&expansion, (struct argument){argv[i], ORIGIN_COMMAND_LINE, "", i}))
      return NULL;
  return g_steal_pointer(&arguments);
}

static GPtrArray *configuration_folders(const GArray *options) {
  GPtrArray *folders = g_ptr_array_new_null_terminated(3, NULL, true);
  const char *candidates[] = {options_value(options, "--config-user-dir="),
                              options_value(options, "--config-system-dir="),
                              paths_program_folder()};
  for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
    if (candidates[i] && *candidates[i])
      g_ptr_array_add(folders, (char *)candidates[i]);
  return folders;
}

static bool expand_default(struct expansion *expansion, const char *stem) {
  g_autofree char *name = g_strconcat(stem, ".cfg", NULL);
  g_autofree char *path = find_configuration(expansion, name);
  return !path || expand_file(expansion, path, ORIGIN_CONFIGURATION_FILE);
}

static bool expand_defaults(struct expansion *expansion, const GArray *options) {
  const char *disabled = g_getenv("CLANG_NO_DEFAULT_CONFIG");
  if ((disabled && *disabled) || options_have(options, "--no-default-config"))
    return true;
  const char *target = options_value(options, "--target=");
  return expand_default(expansion, "neverc") && (!target || expand_default(expansion, target));
}

GArray *arguments_without(const GArray *arguments,
                          bool (*unwanted)(const struct parsed_option *option, const void *data),
                          const void *data) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  GArray *kept = arguments_new();
  for (size_t i = 0; i < options->len; i++) {
    const struct parsed_option *option = option_at(options, i);
    if (!unwanted(option, data))
      g_array_append_vals(kept, argument_at(arguments, option->first), option->span);
  }
  return kept;
}

GArray *arguments_add_configuration(const GArray *arguments) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  g_autoptr(GArray) all = arguments_new();
  g_autoptr(GArray) trailing = arguments_new();
  g_autoptr(GPtrArray) folders = configuration_folders(options);
  g_autoptr(GPtrArray) names = options_all_values(options, "--config=");
  struct expansion expansion = {.arguments = all, .trailing = trailing, .folders = folders};
  if (!expand_defaults(&expansion, options))
    return NULL;
  for (size_t i = 0; i < names->len; i++)
    if (!expand_configuration(&expansion, names->pdata[i], NULL))
      return NULL;
  g_autoptr(GArray) rest = arguments_without(arguments, option_is_named, "--config=");
  g_array_append_vals(all, rest->data, rest->len);
  // Trailing arguments are libraries as a rule, which would turn `neverc -v` into a link.
  if (options_have(options, OPTION_INPUT))
    g_array_append_vals(all, trailing->data, trailing->len);
  return g_steal_pointer(&all);
}

const char **arguments_values(const GArray *arguments) {
  const char **values = g_new0(const char *, arguments->len + 1);
  for (size_t i = 0; i < arguments->len; i++)
    values[i] = argument_at(arguments, i)->value;
  return values;
}

GArray *arguments_parse(const GArray *arguments) {
  g_autofree const char **values = arguments_values(arguments);
  return options_parse(values, arguments->len, OPTIONS_DRIVER);
}
