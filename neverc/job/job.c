#include "job/job.h"

#include "engine/process.h"
#include "host/task.h"
#include "job/command.h"
#include "job/linker.h"
#include "job/options.h"
#include "job/paths.h"

#include <stdio.h>
#include <string.h>

// The files that a compile or assemble job writes besides its product.
static const struct {
  const char *option;
  enum output_mode mode;
} SIDE_OUTPUTS[] = {
    {"-dependency-file", OUTPUT_STAGED},        {"-split-dwarf-output", OUTPUT_STAGED},
    {"-coverage-notes-file=", OUTPUT_IN_PLACE}, {"-stack-usage-file", OUTPUT_IN_PLACE},
    {"-opt-record-file", OUTPUT_IN_PLACE},      {"-ftime-trace=", OUTPUT_IN_PLACE},
    {"-fthin-link-bitcode=", OUTPUT_IN_PLACE},
};

static enum job_kind classify(char **arguments) {
  if (linker_is_built_in(arguments[0]))
    return JOB_LINK;
  if (!g_str_equal(arguments[0], paths_program()))
    return JOB_COMMAND;
  if (g_strcmp0(arguments[1], "-cc1") == 0)
    return JOB_COMPILE;
  return g_strcmp0(arguments[1], "-cc1as") == 0 ? JOB_ASSEMBLE : JOB_COMMAND;
}

static const char *product_path(const struct job *job) {
  if (job_is_clangs(job))
    return options_value(job->options, "-o");
  if (job_links(job) && linker_flavor_of(&job->engine) == LINKER_COFF) {
    g_autoptr(GArray) options = linker_options(&job->engine);
    const struct link_option *output = linker_find(options, "/out");
    return output ? g_intern_string(output->value) : NULL;
  }
  bool takes_dash_o = job_links(job) || job->command.assembles;
  for (size_t i = job->engine.argument_count; takes_dash_o && i-- > 1;)
    if (g_str_equal(job->engine.arguments[i - 1], "-o"))
      return job->engine.arguments[i];
  return job->command.outputs[0];
}

static void plan_output(struct job *job, const char *path, enum output_mode mode) {
  struct planned_output output = {path, mode};
  if (path)
    g_array_append_val(job->planned_outputs, output);
}

static void plan_linker_reports(struct job *job, enum output_mode mode) {
  g_autoptr(GArray) options = linker_options(&job->engine);
  // Several reports may share a file.
  g_autoptr(GHashTable) planned = g_hash_table_new(g_str_hash, g_str_equal);
  for (enum linker_report report = 0; report < REPORT_COUNT; report++) {
    const char *path = linker_report_path(options, report);
    if (path && !g_str_equal(path, "-") && g_hash_table_add(planned, (char *)path))
      plan_output(job, path, mode);
  }
  if (linker_flavor_of(&job->engine) == LINKER_ELF)
    return;
  g_autoptr(GPtrArray) companions = linker_companion_files(options, product_path(job));
  for (size_t i = 0; i < companions->len; i++)
    plan_output(job, companions->pdata[i], OUTPUT_IN_PLACE);
}

static void plan_outputs(struct job *job) {
  static const enum output_mode PRODUCT_MODES[] = {[JOB_COMPILE] = OUTPUT_REPLACING,
                                                   [JOB_ASSEMBLE] = OUTPUT_STAGED,
                                                   [JOB_LINK] = OUTPUT_IMAGE,
                                                   [JOB_COMMAND] = OUTPUT_IN_PLACE};
  plan_output(job, product_path(job), PRODUCT_MODES[job->kind]);
  job->has_product = job->planned_outputs->len > 0;
  for (size_t i = 1; i < g_strv_length(job->command.outputs); i++)
    plan_output(job, job->command.outputs[i], OUTPUT_IN_PLACE);
  for (size_t i = 0; i < G_N_ELEMENTS(SIDE_OUTPUTS); i++)
    plan_output(job, options_value(job->options, SIDE_OUTPUTS[i].option), SIDE_OUTPUTS[i].mode);
  if (job_links(job))
    plan_linker_reports(job, job->kind == JOB_LINK ? OUTPUT_STAGED : OUTPUT_IN_PLACE);
}

static void read_command(struct job *job) {
  job->kind = classify(job->command.arguments);
  char **arguments = job->command.arguments + (job_is_clangs(job) ? 2 : 1);
  job->engine =
      (struct engine_job){.program = job_links(job) ? job->command.arguments[0] : paths_program(),
                          .arguments = (const char *const *)arguments,
                          .argument_count = g_strv_length(arguments)};
  job->options =
      options_parse(job->engine.arguments, job_is_clangs(job) ? job->engine.argument_count : 0,
                    job->kind == JOB_COMPILE ? OPTIONS_COMPILER : OPTIONS_ASSEMBLER);
  job->planned_outputs = g_array_new(false, false, sizeof(struct planned_output));
  plan_outputs(job);
}

struct job *job_new(struct planned_command command) {
  struct job *job = g_new(struct job, 1);
  *job = (struct job){.command = command,
                      .producers = g_ptr_array_new(),
                      .is_final = true,
                      .outputs = g_ptr_array_new()};
  read_command(job);
  return job;
}

void job_set_arguments(struct job *job, char **arguments) {
  g_array_unref(job->options);
  g_array_unref(job->planned_outputs);
  g_strfreev(job->command.arguments);
  job->command.arguments = arguments;
  read_command(job);
}

void job_print(const struct job *job, int console, bool always_quote) {
  g_autoptr(GString) line = g_string_new("");
  for (char **argument = job->command.arguments; *argument; argument++) {
    g_string_append_c(line, ' ');
    if (always_quote || argument == job->command.arguments || strpbrk(*argument, " \"\\$"))
      command_append_quoted(line, *argument);
    else
      g_string_append(line, *argument);
  }
  dprintf(console, "%s\n", line->str);
}

bool job_apply_llvm_options(const struct job *job) {
  static bool has_options;
  // They are reported only once.
  static GPtrArray *refused;
  g_autoptr(GPtrArray) options = options_all_values(job->options, "-mllvm");
  if (!has_options && options->len == 0)
    return true;
  const char *const *words = (const char *const *)options->pdata;
  if (refused && options->len > 0 && g_strv_equal((const char *const *)refused->pdata, words))
    return false;
  has_options = options->len > 0;
  if (engine_set_llvm_options(words, options->len))
    return true;
  refused = g_steal_pointer(&options);
  return false;
}

struct output *job_add_output(struct job *job, const char *path, enum output_mode mode) {
  struct output *output = output_declare(path, mode);
  g_ptr_array_add(job->outputs, output);
  return output;
}

void job_declare_outputs(struct job *job) {
  for (size_t i = 0; i < job->planned_outputs->len; i++)
    job_add_output(job, job_planned_output(job, i)->path, job_planned_output(job, i)->mode);
}

struct output *job_find_output(const struct job *job, const char *path) {
  for (size_t i = 0; i < job->outputs->len; i++) {
    struct output *output = job->outputs->pdata[i];
    if (g_str_equal(output->path, path))
      return output;
  }
  return NULL;
}

const char *job_staged_path(const struct engine_job *job, const char *path) {
  const struct output *output = job_find_output((const struct job *)job, path);
  return output ? output->staged_path : path;
}

void job_keep_linker_reports(struct job *job) {
  for (size_t i = job->has_product; i < job->planned_outputs->len; i++) {
    struct output *report = job->outputs->pdata[i];
    report->explains_failure =
        output_is_written(report) && output_commit(report, job->engine.console);
  }
}

void job_abandon(struct job *job) {
  job->failed = true;
  if (job->outputs->len == 0)
    job_declare_outputs(job);
  for (size_t i = 0; i < job->outputs->len; i++)
    output_discard(job->outputs->pdata[i]);
}

static thread_local struct job *current_job;

struct job *job_current(void) {
  return current_job;
}

void job_set_current(struct job *job) {
  current_job = job;
}

const struct engine_job *job_of_current_task(void) {
  return current_job && current_job->engine.task == current_task ? &current_job->engine : NULL;
}

const struct engine_job *job_of_current_thread(void) {
  return current_job ? &current_job->engine : NULL;
}
