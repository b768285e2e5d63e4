// Whether a cache inside the compiler may stand in for a job.
#pragma once

#include "host/plugin.h"
#include "job/job.h"

// Before the job's work: whether a stored result may be served. After it: whether the command, the
// plugins' fingerprint and job_files_consulted decide all that it did, and its outputs and its text
// on the standard streams hold all of that. `cache` is the plugin that asks, or NULL.
bool job_is_cacheable(const struct job *job, const plugin *cache);

// After a job that records its files: what keeps neverc_plugin.run from replaying it, or NULL.
const char *job_why_not_replayed(const struct job *job);
