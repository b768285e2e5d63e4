#include "driver/summary_rounds.h"

#include "domains/diagnostics/finding_options.h"
#include "domains/paths/declared.h"
#include "domains/paths/summaries.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/paths.h"
#include "job/steps.h"

#include <ftw.h>
#include <stdio.h>

// A call is followed through this many files. neverc_plugin.run has the same limit.
enum { MAX_ROUNDS = 8 };

static char *scratch;

// Every source is read again in each round, which a pipe would not bear.
static bool has_several_sources(const GPtrArray *jobs) {
  size_t count = 0;
  for (guint i = 0; i < jobs->len; i++) {
    const struct job *job = jobs->pdata[i];
    if (job->kind != JOB_COMPILE || job_reads_ir(job))
      continue;
    for (char **input = job->command.inputs; *input && !job->producers->len; input++)
      if (!g_file_test(*input, G_FILE_TEST_IS_REGULAR))
        return false;
    count += !options_have_any(job->options, (const char *[]){"-E", "-Eonly", NULL});
  }
  return count > 1;
}

// The other process reads the configuration, and lets the plugins add their arguments, by itself.
static GPtrArray *round_command(void) {
  static const char *const ADDED[] = {"-fsyntax-only", "-w", "-Qunused-arguments"};
  GPtrArray *command = g_ptr_array_new_null_terminated(1, NULL, true);
  g_ptr_array_add(command, (void *)paths_program());
  for (size_t i = 0; i < G_N_ELEMENTS(ADDED); i++)
    g_ptr_array_add(command, (void *)ADDED[i]);
  for (guint i = 0; i < invocation.arguments->len; i++) {
    const struct argument *each = argument_at(invocation.arguments, i);
    if ((each->origin == ORIGIN_COMMAND_LINE || each->origin == ORIGIN_RESPONSE_FILE) &&
        !is_finding_option(each->value))
      g_ptr_array_add(command, (void *)each->value);
  }
  return command;
}

// A source that does not compile has no summaries. The real compile will say what is wrong.
static bool run_round(const GPtrArray *command, const char *old_folder, const char *new_folder) {
  g_auto(GStrv) environment =
      g_environ_setenv(g_get_environ(), SUMMARIES_VARIABLE, old_folder, true);
  environment = g_environ_setenv(environment, NEW_SUMMARIES_VARIABLE, new_folder, true);
  g_autoptr(GError) error = NULL;
  return g_spawn_sync(NULL, (char **)command->pdata, environment,
                      G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                      NULL, NULL, &error) ||
         report_error("cannot summarise the sources for the path checkers: %s", error->message);
}

bool summary_rounds_run(const GPtrArray *jobs) {
  if (!checkers_are_declared() || g_getenv(SUMMARIES_VARIABLE) || !has_several_sources(jobs))
    return true;
  g_autoptr(GError) error = NULL;
  if (!(scratch = g_dir_make_tmp("neverc-summaries-XXXXXX", &error)))
    return report_error("cannot summarise the sources for the path checkers: %s", error->message);
  g_autoptr(GPtrArray) command = round_command();
  g_autofree char *folder = g_strdup_printf("%s/0", scratch);
  for (unsigned round = 1; round <= MAX_ROUNDS && !session_cancelled(); round++) {
    g_autofree char *old_folder = folder;
    folder = g_strdup_printf("%s/%u", scratch, round);
    if (!run_round(command, old_folder, folder))
      return false;
    g_autofree char *mark = g_build_filename(folder, SUMMARIES_CHANGED, NULL);
    if (!g_file_test(mark, G_FILE_TEST_EXISTS))
      break;
  }
  summaries_use_folder(g_intern_string(folder));
  return true;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
  return remove(path);
}

void summary_rounds_clean_up(void) {
  if (scratch)
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
