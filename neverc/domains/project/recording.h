// The facts of this invocation's compiles.
#pragma once

#include "job/job.h"

// Whether the job parses a source, of which the plugins can record facts.
bool job_yields_facts(const struct job *job);

// Until this is called, facts are dropped.
void recording_start(void);
bool recording_is_on(void);
// The job has run or failed, and its compiler has not been freed.
void recording_end_job(const struct job *job);
// Adds the lines of a job that yields facts, once all jobs have ended. `for_file` adds how it was
// compiled, which this invocation knows anyway.
void recording_take_lines(const struct job *job, bool for_file, GString *lines);
