#include "driver/job.h"

#include "driver/command.h"
#include "driver/options.h"
#include "driver/paths.h"
#include "driver/report.h"
#include "engine/process.h"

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

static thread_local struct job *current_job;

struct job *job_current(void) {
  return current_job;
}

static enum job_kind classify(char **arguments) {
  if (g_str_equal(arguments[0], paths_built_in_linker()))
    return JOB_LINK;
  if (!g_str_equal(arguments[0], paths_program()))
    return JOB_COMMAND;
  if (g_strcmp0(arguments[1], "-cc1") == 0)
    return JOB_COMPILE;
  return g_strcmp0(arguments[1], "-cc1as") == 0 ? JOB_ASSEMBLE : JOB_COMMAND;
}

struct job *job_new(struct planned_command command) {
  struct job *job = g_new0(struct job, 1);
  job->command = command;
  job->kind = classify(command.arguments);
  bool is_clang = job->kind == JOB_COMPILE || job->kind == JOB_ASSEMBLE;
  char **arguments = command.arguments + (is_clang ? 2 : 1);
  job->engine = (struct engine_job){.program = paths_program(),
                                    .arguments = (const char *const *)arguments,
                                    .argument_count = g_strv_length(arguments)};
  job->options = options_parse(job->engine.arguments, is_clang ? job->engine.argument_count : 0,
                               job->kind == JOB_COMPILE ? OPTIONS_COMPILER : OPTIONS_ASSEMBLER);
  job->outputs = g_ptr_array_new();
  job->producers = g_ptr_array_new();
  return job;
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

static bool same_strings(const GPtrArray *a, const GPtrArray *b) {
  return g_strv_equal((const char *const *)a->pdata, (const char *const *)b->pdata);
}

bool job_same_llvm_options(const struct job *a, const struct job *b) {
  g_autoptr(GPtrArray) of_a = options_values(a->options, "-mllvm");
  g_autoptr(GPtrArray) of_b = options_values(b->options, "-mllvm");
  return same_strings(of_a, of_b);
}

bool job_apply_llvm_options(const struct job *job) {
  static const struct job *in_force;
  g_autoptr(GPtrArray) options = options_values(job->options, "-mllvm");
  if (in_force ? job_same_llvm_options(in_force, job) : options->len == 0)
    return true;
  bool ok = engine_set_llvm_options((const char *const *)options->pdata, options->len);
  in_force = ok ? job : nullptr;
  return ok;
}

static const char *product_path(const struct job *job) {
  const char *named = options_value(job->options, "-o");
  return named ? named : job->command.outputs[0];
}

GPtrArray *job_output_paths(const struct job *job) {
  GPtrArray *paths = g_ptr_array_new();
  if (product_path(job))
    g_ptr_array_add(paths, (char *)product_path(job));
  for (size_t i = 0; i < G_N_ELEMENTS(SIDE_OUTPUTS); i++) {
    const char *path = options_value(job->options, SIDE_OUTPUTS[i].option);
    if (path)
      g_ptr_array_add(paths, (char *)path);
  }
  return paths;
}

struct output *job_add_output(struct job *job, const char *path, enum output_mode mode) {
  struct output *output = output_declare(path, mode);
  g_ptr_array_add(job->outputs, output);
  return output;
}

static void declare_outputs(struct job *job) {
  if (product_path(job))
    job_add_output(job, product_path(job),
                   job->kind == JOB_COMMAND ? OUTPUT_IN_PLACE : OUTPUT_STAGED);
  for (size_t i = 0; i < G_N_ELEMENTS(SIDE_OUTPUTS); i++) {
    const char *path = options_value(job->options, SIDE_OUTPUTS[i].option);
    if (path)
      job_add_output(job, path, SIDE_OUTPUTS[i].mode);
  }
}

const char *job_staged_path(const struct engine_job *engine, const char *path) {
  const struct job *job = (const struct job *)engine;
  for (size_t i = 0; i < job->outputs->len; i++) {
    const struct output *output = job->outputs->pdata[i];
    if (g_str_equal(output->path, path))
      return output->staged_path;
  }
  return path;
}

static bool each_output(const struct job *job, bool (*step)(const struct output *, int)) {
  // The product goes last: once make sees it, its depfile has to be there too.
  for (size_t i = job->outputs->len; i-- > 0;)
    if (!step(job->outputs->pdata[i], job->engine.console))
      return false;
  return true;
}

static bool execute(const struct job *job) {
  const struct engine_job *engine = &job->engine;
  switch (job->kind) {
  case JOB_COMPILE: return job_apply_llvm_options(job) && engine_compile(engine);
  case JOB_ASSEMBLE: return job_apply_llvm_options(job) && engine_assemble(engine);
  case JOB_LINK: return engine_link(engine) || command_report_failure(engine->console, "linker", 1);
  case JOB_COMMAND: return command_run(&job->command, engine->console);
  }
  g_assert_not_reached();
}

// The job has written its outputs under their staged names, and none is visible yet. This is the
// place to edit or verify the product.
static bool finish_product([[maybe_unused]] struct job *job) {
  return true;
}

static bool has_inputs(const struct job *job) {
  for (size_t i = 0; i < job->producers->len; i++)
    if (((const struct job *)job->producers->pdata[i])->failed)
      return false;
  return true;
}

void job_abandon(struct job *job) {
  job->failed = true;
  if (job->outputs->len == 0)
    declare_outputs(job);
  for (size_t i = 0; i < job->outputs->len; i++)
    output_discard(job->outputs->pdata[i]);
}

static bool produce(struct job *job) {
  if (job->verbose)
    job_print(job, job->engine.console, false);
  declare_outputs(job);
  return each_output(job, output_check_writable) && execute(job) && finish_product(job) &&
         each_output(job, output_commit);
}

bool job_run(struct job *job, int console) {
  job->engine.console = console;
  current_job = job;
  if (!has_inputs(job) || !produce(job))
    job_abandon(job);
  current_job = nullptr;
  return !job->failed;
}
