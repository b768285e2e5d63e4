#include "domains/diagnostics/controls.h"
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
#include "job/linker.h"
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

static void imply_option(GArray *arguments, const char *option) {
  g_array_prepend_vals(arguments, &(struct argument){option, ORIGIN_COMMAND_LINE, "", 0}, 1);
}

// A link named aarch64-linux-gnu-neverc is a cross compiler. One named neverc++, c++ or the like
// compiles and links C++.
static void add_options_from_name(GArray *arguments, const char *name) {
  const char *end = g_strrstr(name, "-neverc");
  if (end && (g_str_equal(end, "-neverc") || g_str_equal(end, "-neverc++")))
    imply_option(arguments, g_strdup_printf("--target=%.*s", (int)(end - name), name));
  if (strstr(name, "++"))
    imply_option(arguments, "--driver-mode=g++");
}

static bool run(int argc, char **argv) {
  g_autoptr(GArray) given = arguments_expand_response_files(argc, argv);
  if (!given)
    return false;
  g_autofree char *name = g_path_get_basename(argv[0]);
  if (linker_built_in(name))
    return run_tool(linker_built_in(name), given);
  if (names_a_tool(given))
    return run_tool(paths_program(), given);
  if (new_plugin_requested(given))
    return new_plugin_create(given);
  add_options_from_name(given, name);
  GArray *arguments = arguments_add_configuration(given);
  return arguments && invocation_run(arguments);
}

int main(int argc, char **argv) {
  heap_economise();
  open_standard_descriptors();
  jobserver_connect();
  diagnostics_set_hooks((diagnostic_hooks){
      .control = controls_apply, .review = diagnostic_review, .record = findings_add});
  termination_install();
  termination_exit(run(argc, argv));
}
