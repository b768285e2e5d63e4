// The files that decide what a compile job makes.
#pragma once

#include "job/job.h"
#include "job/options.h"

// Every path that its compiler has opened or looked for, and the files that its options name. The
// job must record its files. The caller frees the vector with g_strfreev.
char **job_files_consulted(const struct job *job);
// Only those that its options name.
char **job_files_named(const struct job *job);
// Adds the files that one of its options names, among them pipes and devices.
void job_add_files_of_option(const struct job *job, const struct parsed_option *option,
                             GStrvBuilder *paths);
