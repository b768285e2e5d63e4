#include "host/session.h"

#include "host/caching.h"
#include "host/diagnostics.h"
#include "host/interfaces.h"
#include "host/loader.h"
#include "host/option.h"
#include "host/plugin.h"
#include "host/scope.h"
#include "host/usage.h"

#include <errno.h>
#include <stdio.h>

target_spec session_target;

static size_t processes_begun, sessions_begun;
static atomic_bool cancelled;
static GSList *c_only_plugins;

static const struct host_option {
  const char *spelling, *metavar, *help;
  bool *flag;
  const char **value;
  // For one that can be repeated.
  GSList **values;
} host_options[] = {
    {"--trace-phases", "", "Print each plugin callback as it runs", .flag = &trace_phases},
    {"--plugin-time-report", "", "Print time and calls per plugin and phase",
     .flag = &report_plugin_time},
    {"--plugin-debug", "", "Open Python's debugger on a plugin's uncaught exception",
     .flag = &python_settings.debug},
    {"--plugin-python-env=", "<dir>", "Let plugins import from this Python 3.12 environment",
     .value = &python_settings.environment},
    {"--plugin-c-only=", "<id>", "Keep a plugin from the syntax tree of files that are not C",
     .values = &c_only_plugins},
    {},
};

static const struct host_option *find_host_option(const char *argument) {
  for (const struct host_option *each = host_options; each->spelling; each++)
    if (!each->flag ? g_str_has_prefix(argument, each->spelling)
                    : strcmp(argument, each->spelling) == 0)
      return each;
  return NULL;
}

bool session_take_option(const char *argument) {
  const struct host_option *option = find_host_option(argument);
  if (option && option->value)
    *option->value = g_intern_string(argument + strlen(option->spelling));
  else if (option && option->values)
    *option->values =
        g_slist_prepend(*option->values, g_strdup(argument + strlen(option->spelling)));
  else if (option)
    *option->flag = true;
  // The flags are for watching plugins run.
  if (option && option->flag)
    caching_forbid();
  return option != NULL;
}

bool session_is_c_only(const char *plugin_id) {
  return g_slist_find_custom(c_only_plugins, plugin_id, (GCompareFunc)strcmp) != NULL;
}

void session_print_help(void) {
  for (const struct host_option *each = host_options; each->spelling; each++) {
    g_autofree char *usage = g_strconcat(each->spelling, each->metavar, NULL);
    print_help_line(usage, each->help);
  }
}

void session_reserve_stdout(void) {
  python_settings.stdout_reserved = true;
}

static bool is_python_script(const char *path) {
  return g_ascii_strcasecmp(strrchr(path, '.') ?: "", ".py") == 0;
}

static bool is_module_name(const char *text) {
  static const char LETTERS[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.";
  return !text[strspn(text, LETTERS)] && (g_ascii_isalpha(*text) || *text == '_') &&
         !is_python_script(text) && !g_str_has_suffix(text, ".so") && !strstr(text, ".so.");
}

// `file` holds the plugin's code, and `python_source` is what the bridge should import, if any.
static NevercStatus load_file(const char *path, const char *file, const char *python_source) {
  g_autofree char *real_path = realpath(file, NULL);
  if (!real_path)
    return fail(NEVERC_STATUS_NOT_FOUND, "%s", g_strerror(errno));
  // Build systems often pass the same flags twice, as CFLAGS and as LDFLAGS.
  for (size_t i = 0; i < plugin_count(); i++)
    if (strcmp(plugin_at(i)->real_path, real_path) == 0)
      return OK;
  session_depend_on(file);
  const NevercPluginDescriptor *descriptor = NULL;
  TRY(python_source || is_python_script(file)
          ? load_python_plugin(python_source ?: real_path, &descriptor)
          : load_native_plugin(real_path, &descriptor));
  return plugin_add(path, real_path, descriptor);
}

static NevercStatus load_plugin(const char *path) {
  g_autofree char *start = g_build_filename(path, "__init__.py", NULL);
  bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
  if (is_folder && g_file_test(start, G_FILE_TEST_EXISTS)) {
    g_autofree char *folder = realpath(path, NULL);
    g_autofree char *source = g_strconcat(folder, "/", NULL);
    return load_file(path, start, source);
  }
  g_autofree char *module = NULL;
  if (is_module_name(path) && (is_folder || !g_file_test(path, G_FILE_TEST_EXISTS))) {
    NevercStatus found = find_python_module(path, &module);
    if (found == OK)
      return load_file(path, module, path);
    if (!is_folder)
      return found;
    g_autofree char *reason = g_strdup(last_error()->Message);
    return fail(found, "it is a folder without an __init__.py. As a module's name: %s", reason);
  }
  return is_folder ? fail(NEVERC_STATUS_FAILED, "it is a folder without an __init__.py")
                   : load_file(path, path, NULL);
}

bool session_load_plugin(const char *prefix, const char *path) {
  python_settings.prefix = prefix;
  return load_plugin(path) == OK ||
         report_error("cannot load plugin '%s': %s", path, last_error()->Message);
}

static bool (*compiler_takes)(const char *argument);

static bool is_reserved_option(const char *argument) {
  return find_host_option(argument) || compiler_takes(argument);
}

// Counts the plugins whose hook succeeded, since only those are owed the end hook.
static bool begin_all(hook which, size_t *begun) {
  while (*begun < plugin_count() && !session_failed() && scope_call_hook(plugin_at(*begun), which))
    ++*begun;
  return !session_failed();
}

bool session_activate(bool (*is_compiler_option)(const char *argument)) {
  if (!plugins)
    return true;
  compiler_takes = is_compiler_option;
  option_is_reserved = is_reserved_option;
  if (!plugins_order() || !begin_all(HOOK_PROCESS_BEGIN, &processes_begun))
    return false;
  for (size_t i = 0; i < plugin_count(); i++)
    if (!interfaces_check_required(plugin_at(i)) || !scope_call_hook(plugin_at(i), HOOK_REGISTER))
      return false;
  return options_check_references() && !session_failed();
}

bool session_begin(void) {
  return begin_all(HOOK_SESSION_BEGIN, &sessions_begun);
}

bool session_end(void) {
  while (sessions_begun)
    scope_call_hook(plugin_at(--sessions_begun), HOOK_SESSION_END);
  while (processes_begun)
    scope_call_hook(plugin_at(--processes_begun), HOOK_DESTROY);
  if (python_bridge && python_bridge->finish() != OK)
    report_error("%s", last_error()->Message);
  tracing_print_report();
  if (plugins)
    usage_log();
  return !session_failed();
}

bool session_has_begun(const plugin *which) {
  bool has_hooks = current_task && current_task->kind != TASK_PROJECT;
  return which->index < (has_hooks ? current_task->plugins_begun : sessions_begun);
}

bool session_has_plugins(void) {
  return plugin_count() > 0;
}

bool session_is_thread_safe(void) {
  for (size_t i = 0; i < plugin_count(); i++)
    if (plugin_at(i)->descriptor.Concurrency != NEVERC_CONCURRENCY_THREAD_SAFE)
      return false;
  return true;
}

bool session_failed(void) {
  return diagnostics_session_failed() || cancelled;
}

void session_cancel(void) {
  cancelled = true;
}

bool session_cancelled(void) {
  return cancelled;
}

void session_interrupt(void) {
  session_cancel();
  if (python_bridge)
    python_bridge->interrupt();
}
