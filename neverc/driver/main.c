#include "driver/execution.h"
#include "driver/heap.h"
#include "driver/jobserver.h"
#include "driver/new_plugin.h"
#include "driver/plugins.h"
#include "driver/run.h"
#include "driver/termination.h"
#include "engine/diagnostic_events.h"
#include "host/diagnostics.h"
#include "job/arguments.h"
#include "job/paths.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// Were a standard descriptor closed, an output would take its number and receive diagnostics.
static void open_standard_descriptors(void) {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", O_RDWR);
}

// Runs one command as -### prints it.
static bool run_tool(const char *program, GArray *arguments) {
  g_array_prepend_vals(arguments, &(struct argument){.value = program}, 1);
  static char *no_files[] = {NULL};
  struct job *job = job_new((struct planned_command){
      .arguments = (char **)arguments_values(arguments), .inputs = no_files, .outputs = no_files});
  job->engine.ends_process = true;
  return plugins_refuse_cxx_plugins(job->options) && job_run(job, STDERR_FILENO);
}

static bool names_a_tool(const GArray *arguments) {
  const char *first = arguments->len ? argument_at(arguments, 0)->value : "";
  return g_str_equal(first, "-cc1") || g_str_equal(first, "-cc1as");
}

// A link named aarch64-linux-gnu-neverc is a cross compiler.
static void add_target_from_name(GArray *arguments, const char *name) {
  if (!g_str_has_suffix(name, "-neverc"))
    return;
  char *option = g_strdup_printf("--target=%.*s", (int)(strlen(name) - strlen("-neverc")), name);
  g_array_prepend_vals(arguments, &(struct argument){option, ORIGIN_COMMAND_LINE, "", 0}, 1);
}

static bool run(int argc, char **argv) {
  g_autoptr(GArray) given = arguments_expand_response_files(argc, argv);
  if (!given)
    return false;
  g_autofree char *name = g_path_get_basename(argv[0]);
  if (g_str_equal(name, "ld.lld"))
    return run_tool(paths_built_in_linker(), given);
  if (names_a_tool(given))
    return run_tool(paths_program(), given);
  if (new_plugin_requested(given))
    return new_plugin_create(given);
  add_target_from_name(given, name);
  GArray *arguments = arguments_add_configuration(given);
  return arguments && invocation_run(arguments);
}

int main(int argc, char **argv) {
  heap_limit_caches();
  open_standard_descriptors();
  jobserver_connect();
  diagnostics_set_hooks((diagnostic_hooks){.review = diagnostic_review, .record = findings_add});
  termination_install();
  termination_exit(run(argc, argv));
}
