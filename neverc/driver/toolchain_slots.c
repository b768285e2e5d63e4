// The slots for the toolchain. Clang keeps its own private, so it is steered through options.
#include "driver/argument_slots.h"
#include "driver/frames.h"
#include "driver/planning.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "slots/driver.h"

static bool is_input(const struct parsed_option *option, [[maybe_unused]] const void *data) {
  return option_is_named(option, OPTION_INPUT) || option_is_named(option, "--");
}

// Include paths show only in a compile job, so the plan is for an empty C file.
static struct plan *preview_empty_compile(void) {
  g_autoptr(GArray) arguments = arguments_without(invocation.compiler_arguments, is_input, NULL);
  const char *const empty_compile[] = {"-E", "-xc", "/dev/null"};
  driver_splice(arguments, arguments->len, 0, empty_compile, G_N_ELEMENTS(empty_compile));
  return plan_preview(arguments);
}

static void add_values(GPtrArray *paths, const GArray *options, const char *name) {
  g_ptr_array_extend_and_steal(paths, options_all_values(options, name));
}

static NevercStringList result_paths(GPtrArray *paths) {
  g_ptr_array_add(paths, NULL);
  return driver_result_strings((const char *const *)paths->pdata);
}

static NevercStringList include_paths(const struct plan *plan) {
  static const char *const SEARCH_ORDER[] = {
      "-iquote", "-I", "-isystem", "-internal-isystem", "-internal-externc-isystem", "-idirafter"};
  if (engine_plan_command_count(plan) == 0)
    return (NevercStringList){};
  struct planned_command command = engine_plan_command(plan, 0);
  g_auto(GStrv) arguments = command.arguments;
  g_strfreev(command.inputs);
  g_strfreev(command.outputs);
  g_autoptr(GArray) options =
      options_parse((const char *const *)arguments, g_strv_length(arguments), OPTIONS_COMPILER);
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(SEARCH_ORDER); i++)
    add_values(paths, options, SEARCH_ORDER[i]);
  return result_paths(paths);
}

static NevercStringList library_paths(char **standard) {
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  add_values(paths, options, "-L");
  for (char **path = standard; *path; path++)
    g_ptr_array_add(paths, *path);
  return result_paths(paths);
}

NevercStatus driver_get_toolchain([[maybe_unused]] scope_ref frame, NevercToolchain *toolchain) {
  TRY(require_phase(PHASES_WITH_TOOLCHAIN));
  struct plan *plan = preview_empty_compile();
  struct planned_toolchain tools = engine_plan_toolchain(plan);
  *toolchain = (NevercToolchain){
      .Triple = result_string(engine_plan_target(plan)),
      .Sysroot = *tools.sysroot ? result_string(tools.sysroot) : NULL,
      .ResourceDir = result_string(tools.resource_folder),
      .Linker = result_string(tools.linker),
      .IncludePaths = include_paths(plan),
      .LibraryPaths = library_paths(tools.library_paths),
      .ProgramPaths = driver_result_strings((const char *const *)tools.program_paths)};
  g_free(tools.sysroot);
  g_free(tools.resource_folder);
  g_free(tools.linker);
  g_strfreev(tools.library_paths);
  g_strfreev(tools.program_paths);
  engine_plan_free(plan);
  return OK;
}

static NevercStatus add_joined_option(const char *option, const char *argument, const char *value) {
  TRY(driver_require_open_options());
  if (!*value)
    return bad_argument(argument, "a name", "an empty string");
  const char *joined = result_printf("%s%s", option, value);
  driver_add_options(&joined, 1);
  return OK;
}

NevercStatus driver_set_target([[maybe_unused]] scope_ref frame, const char *triple) {
  return add_joined_option("--target=", "triple", triple);
}

NevercStatus driver_set_sysroot([[maybe_unused]] scope_ref frame, const char *path) {
  return add_joined_option("--sysroot=", "path", path);
}

NevercStatus driver_set_linker([[maybe_unused]] scope_ref frame, const char *program) {
  return add_joined_option("--ld-path=", "program", program);
}

NevercStatus driver_add_search_path([[maybe_unused]] scope_ref frame, NevercSearchKind kind,
                                    const char *path) {
  static const char *const OPTIONS[] = {[NEVERC_SEARCH_INCLUDE] = "-I",
                                        [NEVERC_SEARCH_SYSTEM_INCLUDE] = "-isystem",
                                        [NEVERC_SEARCH_LIBRARY] = "-L",
                                        [NEVERC_SEARCH_PROGRAM] = "-B"};
  TRY(driver_require_open_options());
  driver_add_options((const char *[]){OPTIONS[kind], path}, 2);
  return OK;
}
