#include "driver/plugins.h"

#include "domains/diagnostics/finding_options.h"
#include "domains/incremental/settings.h"
#include "domains/prep/folders.h"
#include "driver/query.h"
#include "driver/split_compile.h"
#include "driver/termination.h"
#include "host/diagnostics.h"
#include "host/modes.h"
#include "host/options.h"
#include "host/rules.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/file_identity.h"
#include "job/paths.h"

#include <stdio.h>

static file_set *loaded;

// The arguments that the host took for itself, such as --trace-phases.
static GHashTable *host_options;

static bool is_compiler_option(const char *argument) {
  struct parsed_option option = engine_parse_option(&argument, 1, OPTIONS_DRIVER);
  bool known = !option_is_named(&option, OPTION_UNKNOWN) || is_finding_option(argument) ||
               is_query_option(argument) || is_split_option(argument) ||
               is_incremental_option(argument) || is_prep_folder_option(argument) ||
               g_str_equal(argument, "--list-phases") ||
               g_str_equal(argument, "--list-interfaces") || g_str_equal(argument, "--list-rules");
  option_clear(&option);
  return known;
}

static bool is_standard_output(const char *path) {
  return path && g_strv_contains((const char *[]){"-", "/dev/stdout", "/dev/fd/1", NULL}, path);
}

static bool uses_standard_output(const GArray *options) {
  for (size_t i = 0; i < options->len; i++)
    if (option_is_question(option_at(options, i)))
      return true;
  const char *output = options_value(options, "-o");
  if (!output && options_have_any(options, (const char *[]){"-E", "-M", "-MM", NULL}))
    return true;
  return is_standard_output(output) || is_standard_output(options_value(options, "-MF"));
}

static void offer_to_host(const GArray *options) {
  host_options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) unknown = options_all_values(options, OPTION_UNKNOWN);
  for (size_t i = 0; i < unknown->len; i++)
    if (session_take_option(unknown->pdata[i]) || finding_options_take(unknown->pdata[i]) ||
        split_take_option(unknown->pdata[i]) || incremental_take_option(unknown->pdata[i]) ||
        prep_folders_take_option(unknown->pdata[i]))
      g_hash_table_add(host_options, g_strdup(unknown->pdata[i]));
}

bool plugins_load(const GArray *arguments) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  g_autoptr(GPtrArray) paths = options_all_values(options, "-fplugin=");
  loaded = file_set_new();
  offer_to_host(options);
  if (paths->len == 0 && !session_has_plugins())
    return true;
  termination_defer_to_plugins();
  if (uses_standard_output(options))
    session_reserve_stdout();
  const char *prefix = g_path_get_dirname(paths_program_folder());
  for (size_t i = 0; i < paths->len; i++) {
    file_set_add(loaded, paths->pdata[i]);
    if (!session_load_plugin(prefix, paths->pdata[i]))
      return false;
  }
  return session_activate(is_compiler_option);
}

static bool check_loaded(const char *path) {
  return file_set_contains(loaded, path) ||
         report_error("-fplugin=%s comes too late: a plugin cannot add another plugin", path);
}

// Returns whether the option is for the compiler, rather than for the host or a mistake.
static bool is_for_compiler(const struct parsed_option *option, bool *valid) {
  if (option_is_named(option, "-fplugin=")) {
    *valid &= check_loaded(option->values[0]);
    return false;
  }
  if (option_is_named(option, "-fplugin-arg-") && session_has_plugins()) {
    if (!options_take_addressed(option->values[0]))
      report_warning("-fplugin-arg-%s names no plugin that is loaded", option->values[0]);
    return false;
  }
  if (!option_is_named(option, OPTION_UNKNOWN))
    return true;
  const char *argument = option->values[0];
  if (g_hash_table_contains(host_options, argument))
    return false;
  const char *meant = session_has_plugins() ? options_suggest(argument) : NULL;
  if (meant)
    *valid = report_error("unknown argument '%s'; did you mean '%s'?", argument, meant);
  return !meant;
}

GArray *plugins_take_options(const GArray *arguments, bool complete, bool *valid) {
  GArray *rest = arguments_new();
  g_autofree const char **values = arguments_values(arguments);
  bool any = session_has_plugins();
  if (any)
    options_reset();
  for (size_t next = 0, span = 0; next < arguments->len; next += span) {
    span = any ? options_take(values + next, arguments->len - next) : 0;
    if (span > 0)
      continue;
    struct parsed_option option =
        engine_parse_option(values + next, arguments->len - next, OPTIONS_DRIVER);
    span = option.span;
    if (is_for_compiler(&option, valid))
      g_array_append_vals(rest, argument_at(arguments, next), span);
    option_clear(&option);
  }
  if (any && complete)
    *valid &= options_finish();
  *valid = *valid && modes_register();
  return rest;
}

bool plugins_answer_listing(const GArray *options) {
  g_autoptr(GPtrArray) unknown = options_all_values(options, OPTION_UNKNOWN);
  bool phases = g_strv_contains((const char *const *)unknown->pdata, "--list-phases");
  bool interfaces = g_strv_contains((const char *const *)unknown->pdata, "--list-interfaces");
  bool rules = g_strv_contains((const char *const *)unknown->pdata, "--list-rules");
  if (phases)
    session_list_phases();
  if (interfaces)
    session_list_interfaces();
  if (rules)
    rules_list();
  return phases || interfaces || rules;
}

void plugins_print_help(void) {
  puts("\nPLUGIN SYSTEM:\n"
       "  -fplugin=<path>         Load a Python file, package or module, or a shared object\n"
       "  -fplugin-arg-<id>-<option>\n"
       "                          Give a plugin's option in a form that Clang's tools let pass\n"
       "  --list-interfaces       List the interface tables that plugins can query\n"
       "  --list-phases           List the phases in which plugins can take part\n"
       "  --list-rules            List the rules of the loaded plugins\n"
       "  --new-plugin <name> [--language=python|c]\n"
       "                          Start a plugin and its test in a new folder\n"
       "  --query <pattern>       Print the code that matches a pattern, such as 'free($x)'");
  session_print_help();
  finding_options_print_help();
  prep_folders_print_help();
  split_print_help();
  incremental_print_help();
  if (session_has_plugins())
    options_print_help();
  rules_print_help();
}

bool plugins_refuse_cxx_plugins(const GArray *options) {
  const char *pass_plugin = options_value(options, "-fpass-plugin=");
  const char *path = pass_plugin ? pass_plugin : options_value(options, "-load");
  return !path ||
         report_error("cannot load '%s': %s is for C++ plugins of %s, which neverc does not run; "
                      "port it to neverc's plugin interface and load it with -fplugin=",
                      path, pass_plugin ? "-fpass-plugin" : "-Xclang -load",
                      pass_plugin ? "LLVM" : "Clang");
}
