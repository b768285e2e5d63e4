// Running one job: its task, its work, and committing what it wrote.
#pragma once

#include "engine/diagnostic.h"
#include "host/phases.h"
#include "job/job.h"

// The subject of driver.execute_job and driver.dependencies: a struct job.
extern const subject_type job_subject;

// Runs the job, unless one of its producers has failed, and commits or discards its outputs.
bool job_run(struct job *job, int console);

// What the job does when no plugin provides it.
bool job_do_built_in_work(struct job *job);

// The sink of a task whose job is `data`.
severity job_print_diagnostic(void *data, const diagnostic *report);
