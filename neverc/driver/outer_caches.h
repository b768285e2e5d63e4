// What ccache and sccache are told of a run. "host/caching.h" has the rules.
#pragma once

#include "job/job.h"

// Once the jobs are planned, and before any starts.
void outer_caches_begin(const GPtrArray *jobs);

// Whether a cache learns this compile's inputs from its depfile.
bool outer_cache_uses_depfile(void);

// The line markers that end the job's preprocessed output. g_free them.
char *outer_caches_line_markers(const struct job *job);
// The regular files that decide the job's result, for a cache to watch. If something else does,
// such as a file's absence, they include /dev/null: ccache trusts no list that has a device in it.
char **outer_caches_watched_files(const struct job *job);

// The exit status of a run whose work ended with this one.
bool outer_caches_finish(bool succeeded);
