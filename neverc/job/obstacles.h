// The one place that decides what becomes of a subscription in a job. It runs, unless:
//
// - The job has nothing that it is meant for, as assembly has no syntax tree, or stops before its
//   step on purpose. Nothing is said.
// - The input's edit records show that it has run already. It is left out.
// - An obstacle keeps it from code that it is meant for. The build says so.
#pragma once

#include "host/scope.h"
#include "job/edit_records.h"
#include "job/job.h"

// obstacles.c has the rules for each: whom it hinders, and what is said.
typedef enum obstacle {
  OBSTACLE_UNPARSED_INLINE_ASSEMBLY,
  OBSTACLE_THIN_INPUT,
  OBSTACLE_DISTRIBUTED_INPUT,
  OBSTACLE_PREPROCESSED_INPUT,
  OBSTACLE_PRECOMPILED_HEADER,
  OBSTACLE_PRECOMPILED_SYSTEM_HEADER,
  OBSTACLE_COMPILED_INPUT,
  OBSTACLE_PARTLY_EDITED_INPUT,
  OBSTACLE_IRREPLACEABLE_CODE,
  OBSTACLE_NAKED_FUNCTION,
  // obstacles.c finds these by itself.
  OBSTACLE_COMMAND,
  OBSTACLE_NO_BITCODE,
  OBSTACLE_EDITED_INPUT,
} obstacle;

// Where an obstacle was met. All but the name is optional.
typedef struct encounter {
  // The file, the function or the reason, as the message needs.
  const char *name;
  // The file's edit records. What they show to have run is not hindered.
  const char *records;
  // The source files of a link, for `only` filters.
  const GPtrArray *sources;
  // These narrow it to one plugin, or to one subscription.
  const plugin *plugin;
  const subscription *subscription;
  source_place place;
} encounter;

// Tells each hindered plugin once. Returns false if that was an error.
bool obstacle_meet(obstacle which, encounter where);

// As scope_close. A callback that has failed with `refusal` tried an edit that cannot be made just
// here: that is taken back and reported as the obstacle, and the job goes on.
bool obstacle_close_call(scope *call, NevercStatus status, const char *refusal, obstacle which,
                         encounter where);

// Reports the errors that the commands show, before any job has started.
bool obstacles_check_plan(const GPtrArray *jobs);
// The rest of what a job's command shows. Call it in the job's task.
void obstacles_check_job(const struct job *job);

// A link calls the first if it has bitcode, and the second once it has succeeded.
void obstacles_note_bitcode(void);
bool obstacles_check_link(const struct job *job);

// For the rest of the task, leaves out the subscriptions that `concerns` and that the records of
// the input show to have run. Returns whether there are any.
bool obstacles_leave_out_applied(const char *input, const char *records,
                                 subscription_test *concerns);
