#include "driver/scheduler.h"

#include "driver/execution.h"
#include "driver/heap.h"
#include "driver/workers.h"
#include "engine/counters.h"
#include "engine/shared_includes.h"
#include "job/console.h"
#include "job/options.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// The consecutive jobs that take one input as far as it goes before the link.
struct chain {
  size_t first, end;
  GString *diagnostics; // Set when the chain has finished.
};

struct pool {
  GPtrArray *jobs;
  GArray *chains;
  GMutex lock;
  size_t printed; // A count of chains.
};

// Options whose output bypasses the job's console, or that use process-wide state. A job with one
// of them never runs beside another.
static const char *const SERIAL_OPTIONS[] = {
    "-v",
    "-H",
    "-ast-dump",
    "-ast-dump=",
    "-ast-print",
    "-dump-tokens",
    "-dump-raw-tokens",
    "-fdebug-pass-manager",
    "-fdiagnostics-format",
    "-fdump-record-layouts",
    "-ftime-report",
    "-ftime-report=",
    "-ftime-trace=",
    "-fmodules",
    "-mdebug-pass",
    "-mllvm",
    "-mlimit-float-precision",
    "-print-stats",
    "-stats-file=",
    "-analyze",
    NULL,
};

static struct job *job_at(const GPtrArray *jobs, size_t index) {
  return jobs->pdata[index];
}

static struct chain *chain_at(const struct pool *pool, size_t index) {
  return &g_array_index(pool->chains, struct chain, index);
}

static void find_producers(const GPtrArray *jobs) {
  g_autoptr(GHashTable) writers = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < jobs->len; i++) {
    struct job *job = job_at(jobs, i);
    for (char **input = job->command.inputs; *input; input++) {
      struct job *writer = g_hash_table_lookup(writers, *input);
      if (writer && !g_str_equal(*input, "-")) {
        g_ptr_array_add(job->producers, writer);
        writer->is_final = false;
      }
    }
    for (size_t j = 0; j < job->planned_outputs->len; j++)
      g_hash_table_insert(writers, (char *)job_planned_output(job, j)->path, job);
  }
}

static bool claim_outputs(const struct job *job, GHashTable *claimed) {
  for (size_t i = 0; i < job->planned_outputs->len; i++) {
    const char *path = job_planned_output(job, i)->path;
    if (g_str_equal(path, "-") || !g_hash_table_add(claimed, (char *)path))
      return false;
  }
  return true;
}

// Splits the leading jobs into chains that can run in parallel, up to the first job that cannot.
static GArray *find_chains(const GPtrArray *jobs) {
  GArray *chains = g_array_new(false, false, sizeof(struct chain));
  g_autoptr(GHashTable) claimed = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < jobs->len; i++) {
    const struct job *job = job_at(jobs, i);
    if (!job_is_clangs(job) || options_have_any(job->options, SERIAL_OPTIONS) ||
        !claim_outputs(job, claimed))
      break;
    if (job->producers->len == 0)
      g_array_append_vals(chains, &(struct chain){.first = i, .end = i + 1}, 1);
    else if (job->producers->len == 1 && job->producers->pdata[0] == job_at(jobs, i - 1))
      g_array_index(chains, struct chain, chains->len - 1).end++;
    else
      break;
  }
  return chains;
}

static GString *run_chain(const struct pool *pool, const struct chain *chain) {
  int buffer = console_hold();
  for (size_t i = chain->first; i < chain->end; i++)
    job_run(job_at(pool->jobs, i), buffer);
  return console_take_held(buffer);
}

static void print_finished_chains(struct pool *pool) {
  for (; pool->printed < pool->chains->len; pool->printed++) {
    GString *text = chain_at(pool, pool->printed)->diagnostics;
    if (!text)
      return;
    fwrite(text->str, 1, text->len, stderr);
    g_string_free(text, true);
  }
}

static void run_and_print_chain(size_t index, void *data) {
  struct pool *pool = data;
  GString *diagnostics = run_chain(pool, chain_at(pool, index));
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
  chain_at(pool, index)->diagnostics = diagnostics;
  print_finished_chains(pool);
}

// Returns how many jobs it has dealt with.
static size_t run_on_threads(GPtrArray *jobs) {
  g_autoptr(GArray) chains = find_chains(jobs);
  if (chains->len < 2)
    return 0;
  struct pool pool = {.jobs = jobs, .chains = chains};
  workers_run(chains->len, chains->len, run_and_print_chain, &pool);
  return chain_at(&pool, chains->len - 1)->end;
}

static bool has_large_input(const struct job *job) {
  enum { LARGE = 128 << 10 };
  struct stat input;
  return job->command.inputs[0] && stat(job->command.inputs[0], &input) == 0 &&
         input.st_size > LARGE;
}

bool scheduler_run(GPtrArray *jobs, bool may_use_threads) {
  find_producers(jobs);
  for (size_t i = may_use_threads ? run_on_threads(jobs) : 0; i < jobs->len; i++) {
    job_at(jobs, i)->engine.ends_process = i + 1 == jobs->len;
    if (has_large_input(job_at(jobs, i)) && processor_count() > 1 && !shared_includes_capacity())
      heap_start_prefaulting();
    if (i > 0)
      engine_reset_counters();
    job_run(job_at(jobs, i), STDERR_FILENO);
  }
  for (size_t i = 0; i < jobs->len; i++)
    if (job_at(jobs, i)->failed)
      return false;
  return true;
}
