// The files that decide what a compile job makes.
#pragma once

#include "job/job.h"

// Every path that its compiler has opened or looked for, and the files that its options name. The
// job must record its files. The caller frees the vector with g_strfreev.
char **job_files_consulted(const struct job *job);
