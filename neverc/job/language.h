// The language of the source that a job parses.
#pragma once

#include "job/job.h"

// Such as "C++". Null if the job parses C, or nothing.
const char *job_foreign_language(const struct job *job);
