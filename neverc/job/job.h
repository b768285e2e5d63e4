// One command of the invocation, and the files that it writes.
#pragma once

#include "engine/jobs.h"
#include "engine/plan.h"
#include "job/outputs.h"

enum job_kind {
  JOB_COMPILE,
  JOB_ASSEMBLE,
  JOB_LINK,
  JOB_COMMAND, // Another program, such as an outside linker.
};

struct planned_output {
  const char *path;
  enum output_mode mode;
};

struct job {
  struct engine_job engine; // Comes first: the engine hands it back in job_staged_path.

  // These follow from the command.
  struct planned_command command;
  enum job_kind kind;
  GArray *options;         // struct parsed_option. Empty for links and commands.
  GArray *planned_outputs; // struct planned_output.
  bool has_product;        // The first output is the object, image or text that the job is for.

  GPtrArray *producers; // The jobs that write its inputs.
  bool is_final;        // No later job reads what it writes.
  bool verbose;

  GPtrArray *outputs;      // struct output. Empty until the job starts.
  GPtrArray *dependencies; // The paths in its depfile, once that is written.
  enum { WORK_PENDING, WORK_SUCCEEDED, WORK_FAILED } built_in_work;
  bool failed;
};

// Both take the command's vectors. Nothing is written or removed until the job runs.
struct job *job_new(struct planned_command command);
void job_set_arguments(struct job *job, char **arguments);

static inline bool job_is_clangs(const struct job *job) {
  return job->kind == JOB_COMPILE || job->kind == JOB_ASSEMBLE;
}

static inline bool job_links(const struct job *job) {
  return job->kind == JOB_LINK || job->command.links;
}

static inline const struct planned_output *job_planned_output(const struct job *job, size_t index) {
  return &g_array_index(job->planned_outputs, struct planned_output, index);
}

// Prints the command as -### does, or as -v does.
void job_print(const struct job *job, int console, bool always_quote);

// Puts the job's -mllvm settings in force. Only a job that has none may run beside another.
bool job_apply_llvm_options(const struct job *job);

void job_declare_outputs(struct job *job);

// Adds a file that is committed or discarded together with the job's product.
struct output *job_add_output(struct job *job, const char *path, enum output_mode mode);
struct output *job_find_output(const struct job *job, const char *path);

// After the linker has failed: the map that it wrote is what explains an overflowing region.
void job_keep_linker_reports(struct job *job);

// Removes the job's outputs, and what an earlier invocation left under their names.
void job_abandon(struct job *job);

// The job that this thread is running, or NULL.
struct job *job_current(void);
// For the thread that runs the job, and for any that does part of its work. NULL ends that.
void job_set_current(struct job *job);
