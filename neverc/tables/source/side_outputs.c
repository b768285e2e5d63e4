#include "tables/source/side_outputs.h"

#include "driver/arguments.h"
#include "driver/invocation.h"
#include "driver/job.h"
#include "host/scope.h"
#include "host/session.h"
#include "slots/source.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct side_output {
  struct output *output;
  // Null outside any job.
  const struct job *job;
  const struct plugin *writer;
} side_output;

static GMutex lock;
// By canonical path.
static GHashTable *side_outputs;

static bool same_file(const char *canonical, const struct stat *status, const char *other) {
  struct stat its;
  if (status && stat(other, &its) == 0)
    return its.st_dev == status->st_dev && its.st_ino == status->st_ino;
  g_autofree char *its_path = g_canonicalize_filename(other, nullptr);
  return g_str_equal(canonical, its_path);
}

static bool is_among(const char *canonical, const struct stat *status, char *const *paths) {
  for (; status && *paths; paths++)
    if (same_file(canonical, status, *paths))
      return true;
  return false;
}

static bool job_has(const struct job *job, const char *canonical, const struct stat *status) {
  for (size_t i = 0; i < job->planned_outputs->len; i++)
    if (same_file(canonical, status, job_planned_output(job, i)->path))
      return true;
  return is_among(canonical, status, job->command.inputs);
}

// A failure removes every output, so none may be a file that the user wrote.
static NevercStatus check_unclaimed(const char *path, const char *canonical) {
  struct stat found;
  const struct stat *status = stat(path, &found) == 0 ? &found : nullptr;
  if (status && S_ISDIR(status->st_mode))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' is a folder", path);
  if (status && !S_ISREG(status->st_mode))
    return OK;
  g_auto(GStrv) dependencies = session_dependencies();
  bool is_claimed = is_among(canonical, status, dependencies);
  for (size_t i = 0; !invocation.jobs && !is_claimed && i < invocation.arguments->len; i++)
    is_claimed =
        status && same_file(canonical, status, argument_at(invocation.arguments, i)->value);
  for (size_t i = 0; invocation.jobs && !is_claimed && i < invocation.jobs->len; i++)
    is_claimed = job_has(invocation.jobs->pdata[i], canonical, status);
  if (is_claimed)
    return fail(NEVERC_STATUS_CONFLICT, "'%s' is an input or an output of the compiler", path);
  return OK;
}

static NevercStatus claim(const char *path, struct output **output) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  g_autofree char *canonical = g_canonicalize_filename(path, nullptr);
  if (!side_outputs)
    side_outputs = g_hash_table_new(g_str_hash, g_str_equal);
  struct job *job = job_current();
  const side_output *known = g_hash_table_lookup(side_outputs, canonical);
  if (known && known->writer != current_scope->plugin)
    return fail(NEVERC_STATUS_CONFLICT, "another plugin has written '%s'", path);
  if (known && known->job != job)
    return fail(NEVERC_STATUS_CONFLICT,
                "'%s' belongs to another job; name it after output_path, or write it once in "
                "on_session_end",
                path);
  if (!known) {
    TRY(check_unclaimed(path, canonical));
    side_output self = {job ? job_add_output(job, path, OUTPUT_STAGED)
                            : output_declare(path, OUTPUT_STAGED),
                        job, current_scope->plugin};
    known = g_memdup2(&self, sizeof self);
    g_hash_table_insert(side_outputs, g_steal_pointer(&canonical), (void *)known);
  }
  *output = known->output;
  return OK;
}

NevercStatus io_write_output([[maybe_unused]] scope_ref scope, NevercPath path, NevercText data,
                             bool append) {
  if (!*path)
    return bad_argument("path", "a file's path", "an empty string");
  struct output *output = nullptr;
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
  const struct job *job = job_current();
  *path = job && job->has_product ? job_planned_output(job, 0)->path : nullptr;
  return OK;
}

bool side_outputs_finish(bool succeeded) {
  g_autoptr(GList) all = side_outputs ? g_hash_table_get_values(side_outputs) : nullptr;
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
