#include "domains/source/side_outputs.h"

#include "host/caching.h"
#include "host/scope.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/file_identity.h"
#include "job/invocation.h"
#include "job/job.h"
#include "slots/source.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

typedef struct side_output {
  struct output *output;
  // Null outside any job.
  const struct job *job;
  const struct plugin *writer;
} side_output;

static GMutex lock;
// By their file_entry.
static GHashTable *side_outputs;
// The invocation's inputs and outputs. A failure removes every side output, so
// none may be one of these.
static struct {
  file_set *paths;
  size_t dependencies_seen;
  bool has_jobs;
} reserved;

static void reserve_job(const struct job *job) {
  for (size_t i = 0; i < job->planned_outputs->len; i++)
    file_set_add(reserved.paths, job_planned_output(job, i)->path);
  for (char **input = job->command.inputs; *input; input++)
    file_set_add(reserved.paths, *input);
}

// Until the jobs are planned, the arguments tell what the inputs are.
static void reserve_inputs(void) {
  g_autoptr(GArray) options = arguments_parse(
      invocation.compiler_arguments ? invocation.compiler_arguments : invocation.arguments);
  g_autoptr(GPtrArray) inputs = options_all_values(options, OPTION_INPUT);
  for (size_t i = 0; i < inputs->len; i++)
    file_set_add(reserved.paths, inputs->pdata[i]);
}

static void update_reserved(void) {
  if (!reserved.paths) {
    reserved.paths = file_set_new();
    reserve_inputs();
  }
  for (size_t i = 0; invocation.jobs && !reserved.has_jobs && i < invocation.jobs->len; i++)
    reserve_job(invocation.jobs->pdata[i]);
  reserved.has_jobs = invocation.jobs;
  g_auto(GStrv) dependencies = session_dependencies();
  for (; dependencies[reserved.dependencies_seen]; reserved.dependencies_seen++)
    file_set_add(reserved.paths, dependencies[reserved.dependencies_seen]);
}

static NevercStatus check_free(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' is a folder", path);
  update_reserved();
  bool is_device =
      g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
  if (!is_device && file_set_contains(reserved.paths, path))
    return fail(NEVERC_STATUS_CONFLICT, "'%s' is an input or an output of the compiler", path);
  return OK;
}

static NevercStatus claim(const char *path, struct output **output) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  g_autofree char *entry = file_entry(path);
  if (!side_outputs)
    side_outputs = g_hash_table_new(g_str_hash, g_str_equal);
  struct job *job = job_current();
  const side_output *known = g_hash_table_lookup(side_outputs, entry);
  if (known && known->writer != current_scope->plugin)
    return fail(NEVERC_STATUS_CONFLICT, "another plugin has written '%s'", path);
  if (known && known->job != job)
    return fail(NEVERC_STATUS_CONFLICT,
                "'%s' belongs to another job; name it after output_path, or write it once in "
                "on_session_end",
                path);
  if (!known) {
    TRY(check_free(path));
    side_output self = {job ? job_add_output(job, path, OUTPUT_STAGED)
                            : output_declare(path, OUTPUT_STAGED),
                        job, current_scope->plugin};
    known = g_memdup2(&self, sizeof self);
    g_hash_table_insert(side_outputs, g_steal_pointer(&entry), (void *)known);
  }
  *output = known->output;
  return OK;
}

NevercStatus io_write_output([[maybe_unused]] scope_ref scope, NevercPath path, NevercText data,
                             bool append) {
  if (!*path)
    return bad_argument("path", "a file's path", "an empty string");
  TRY(caching_note_write(path));
  if (invocation_is_cache_probe())
    return OK;
  struct output *output = NULL;
  TRY(claim(path, &output));
  output_spool(output);
  FILE *file = fopen(output->staged_path, append ? "ae" : "we");
  bool written = file && fwrite(data.Data, 1, data.Size, file) == data.Size;
  if (file && fclose(file) == 0 && written)
    return OK;
  NevercStatus status =
      fail(NEVERC_STATUS_FAILED, "cannot write '%s': %s", path, g_strerror(errno));
  output_discard(output);
  return status;
}

NevercStatus io_get_output_path([[maybe_unused]] scope_ref scope, NevercPath *path) {
  // Caches serve one object under any name, and the callback may be about to write beside it.
  if (current_task && current_task->kind == TASK_TRANSLATION_UNIT)
    TRY(caching_note_unseen("output_path"));
  const struct job *job = job_current();
  *path = job && job->has_product ? job_planned_output(job, 0)->path : NULL;
  return OK;
}

bool side_outputs_finish(bool succeeded) {
  g_autoptr(GList) all = side_outputs ? g_hash_table_get_values(side_outputs) : NULL;
  bool committed = true;
  for (const GList *each = all; each; each = each->next) {
    const side_output *self = each->data;
    if (!self->job && succeeded)
      committed = committed && output_commit(self->output, STDERR_FILENO);
    else if (!self->job)
      output_discard(self->output);
  }
  return committed;
}
