// One command of the invocation, and the files that it writes.
#pragma once

#include "driver/outputs.h"
#include "engine/jobs.h"
#include "engine/plan.h"

enum job_kind {
  JOB_COMPILE,
  JOB_ASSEMBLE,
  JOB_LINK,
  JOB_COMMAND, // Another program, such as an outside linker.
};

struct job {
  struct engine_job engine; // Comes first: the engine hands it back in job_staged_path.
  enum job_kind kind;
  struct planned_command command;
  GArray *options;      // struct parsed_option. Empty for links and commands.
  GPtrArray *outputs;   // struct output. The first is the product, if there is one.
  GPtrArray *producers; // The jobs that write its inputs.
  bool verbose;
  bool failed;
};

// Takes the command's vectors. Nothing is written or removed until the job runs.
struct job *job_new(struct planned_command command);

// Prints the command as -### does, or as -v does.
void job_print(const struct job *job, int console, bool always_quote);

// Puts the job's -mllvm settings in force. Harmless on any thread if they are in force already.
bool job_apply_llvm_options(const struct job *job);
bool job_same_llvm_options(const struct job *a, const struct job *b);

// The paths of all that the job writes, which stay owned by the job.
GPtrArray *job_output_paths(const struct job *job);

// Adds a file that is committed or discarded together with the job's product.
struct output *job_add_output(struct job *job, const char *path, enum output_mode mode);

// Runs the job, unless one of its producers has failed, and commits or discards its outputs.
bool job_run(struct job *job, int console);

// Removes what an earlier invocation left under the names of the job's outputs.
void job_abandon(struct job *job);

// The job that this thread is running, or NULL.
struct job *job_current(void);
