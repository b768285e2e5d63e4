#include "driver/planning.h"

#include "engine/host.h"
#include "job/arguments.h"
#include "job/file_identity.h"
#include "job/job.h"
#include "job/linker.h"
#include "job/paths.h"
#include "job/runtimes.h"

// A configuration file serves every kind of invocation, as do a plugin's additions, and the
// built-in linker does not look at -fuse-ld.
static bool may_go_unused(const struct argument *argument) {
  return argument->origin == ORIGIN_CONFIGURATION_FILE || argument->origin == ORIGIN_PLUGIN ||
         g_str_equal(argument->value, "-fuse-ld=lld");
}

static size_t count_to_last_input(const GArray *options) {
  size_t count = options->len;
  while (count > 0 && !option_is_named(option_at(options, count - 1), OPTION_INPUT))
    count--;
  return count;
}

static const char *object_format(const GArray *options) {
  const char *target = options_value(options, "--target=");
  g_autofree char *triple = target ? engine_normal_target(target) : NULL;
  return triple ? engine_object_format(triple) : "elf";
}

static const char *built_in_linker_if_wanted(const GArray *options) {
  static const char *const OURS[] = {"lld", "lld-link", NULL};
  const char *chosen = options_value(options, "-fuse-ld=");
  bool outside = options_have(options, "--ld-path=") || (chosen && !g_strv_contains(OURS, chosen));
  return outside ? NULL : linker_built_in_for(object_format(options));
}

// Outside ELF, Clang plans for LLD only if it is told to, and may look for the program itself.
static void choose_lld(GPtrArray *line, const GArray *options) {
  if (g_str_equal(object_format(options), "elf") || !built_in_linker_if_wanted(options))
    return;
  g_ptr_array_add(line, "-fuse-ld=lld");
  g_ptr_array_add(line, "-B");
  g_ptr_array_add(line, (char *)paths_linker_folder());
}

static GPtrArray *line_for_clang(const GArray *arguments, const GArray *options) {
  GPtrArray *line = g_ptr_array_new();
  g_ptr_array_add(line, (char *)paths_program());
  g_ptr_array_add(line, "--start-no-unused-arguments");
  g_ptr_array_add(line, "--no-default-config");
  choose_lld(line, options);
  bool may_be_unused = true;
  size_t inputs_end = count_to_last_input(options);
  for (size_t i = 0; i < options->len; i++) {
    const struct parsed_option *option = option_at(options, i);
    const struct argument *first = argument_at(arguments, option->first);
    // Setting an input's language leaves a -x behind it, of which Clang warns if no input follows.
    if (i >= inputs_end && first->origin == ORIGIN_PLUGIN && option_is_named(option, "-x"))
      continue;
    if (may_be_unused != may_go_unused(first)) {
      may_be_unused = !may_be_unused;
      g_ptr_array_add(line,
                      may_be_unused ? "--start-no-unused-arguments" : "--end-no-unused-arguments");
    }
    for (size_t j = 0; j < option->span; j++)
      g_ptr_array_add(line, (char *)first[j].value);
  }
  return line;
}

// For the question where libgcc is, which Clang answers while it plans. NULL if Clang knows.
static const char *option_to_find_libgcc(const GArray *arguments, const GArray *options) {
  if (!options_have(options, "-print-libgcc-file-name"))
    return NULL;
  struct plan *preview = plan_preview(arguments);
  g_autofree char *folder = runtimes_bundled_folder(preview);
  engine_plan_free(preview);
  g_autofree char *option = folder ? g_strconcat("-B", folder, NULL) : NULL;
  return g_intern_string(option);
}

static struct plan *ask_clang(const GArray *arguments, bool quiet) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  g_autoptr(GPtrArray) line = line_for_clang(arguments, options);
  const char *to_find_libgcc = option_to_find_libgcc(arguments, options);
  if (to_find_libgcc)
    g_ptr_array_add(line, (char *)to_find_libgcc);
  struct plan *plan = engine_plan((const char *const *)line->pdata, line->len,
                                  built_in_linker_if_wanted(options), quiet);
  g_auto(GStrv) scratch = engine_plan_scratch_files(plan);
  for (char **path = scratch; *path; path++)
    output_declare(*path, OUTPUT_SCRATCH);
  return plan;
}

struct plan *plan_make(const GArray *arguments) {
  return ask_clang(arguments, false);
}

static bool acts_while_planning(const struct parsed_option *option,
                                [[maybe_unused]] const void *data) {
  static const char *const NAMES[] = {"-v", "-###", "-MJ", "-gen-cdb-fragment-path", NULL};
  return option_is_question(option) || g_strv_contains(NAMES, option->name);
}

struct plan *plan_preview(const GArray *arguments) {
  g_autoptr(GArray) quiet = arguments_without(arguments, acts_while_planning, NULL);
  return ask_clang(quiet, true);
}

// Projects expect GNU ld, which lets a version script name a symbol that is absent. Without that,
// zlib's configure quietly decides that it cannot build shared libraries.
static struct planned_command with_gnu_defaults(struct planned_command command) {
  if (!linker_is_built_in(command.arguments[0]) ||
      linker_flavor_of_command(command.arguments[0], (const char *const *)command.arguments) !=
          LINKER_ELF)
    return command;
  g_autoptr(GStrvBuilder) line = g_strv_builder_new();
  g_strv_builder_add_many(line, command.arguments[0], "--undefined-version", NULL);
  g_strv_builder_addv(line, (const char **)command.arguments + 1);
  g_strfreev(command.arguments);
  command.arguments = g_strv_builder_end(line);
  return command;
}

// Clang runs Binaryen's optimiser after a WebAssembly link if it finds one, and calls that a link.
static struct planned_command command_at(const struct plan *plan, size_t index) {
  struct planned_command command = engine_plan_command(plan, index);
  command.links &= !g_str_has_suffix(command.arguments[0], "wasm-opt");
  return command;
}

GPtrArray *plan_jobs(const struct plan *plan) {
  GPtrArray *jobs = g_ptr_array_new();
  for (size_t i = 0; i < engine_plan_command_count(plan); i++) {
    struct planned_command command = runtimes_complete_link(plan, command_at(plan, i));
    g_ptr_array_add(jobs, job_new(with_gnu_defaults(command)));
  }
  return jobs;
}

const char *plan_overwritten_source(const GPtrArray *jobs) {
  g_autoptr(file_set) sources = file_set_new();
  g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < jobs->len; i++) {
    const struct job *job = jobs->pdata[i];
    for (char **input = job->command.inputs; job_is_clangs(job) && *input; input++)
      if (!g_hash_table_contains(written, *input) && g_file_test(*input, G_FILE_TEST_IS_REGULAR))
        file_set_add(sources, *input);
    for (size_t j = 0; j < job->planned_outputs->len; j++)
      g_hash_table_add(written, (char *)job_planned_output(job, j)->path);
  }
  GHashTableIter each;
  g_hash_table_iter_init(&each, written);
  for (void *path = NULL; g_hash_table_iter_next(&each, &path, NULL);)
    if (file_set_contains(sources, path))
      return path;
  return NULL;
}
