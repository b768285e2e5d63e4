// neverc_plugin.run has the includes that many sources start with parsed once.
//
// NEVERC_PREAMBLE names a file that holds those directives. A compile precompiles it beside that
// file, in place of its own source. With NEVERC_PREAMBLE_SIZE it uses the result instead, for that
// many bytes of its source. The job's arguments show nothing of this.
//
// The runner takes the result only if the receipt has `sharing exact`. `sharing barred` says that
// the plugins can tell the difference, in any unit. `sharing allowed` answers a command without
// jobs.
#pragma once

#include "job/job.h"

// Takes the variables.
void preamble_begin(void);
// Before a job runs. False if it is to precompile and cannot, and so must not run.
bool preamble_prepare(const struct job *job);
// The user's files of a unit, with those of its preamble. It takes and gives a vector, or NULL.
char **preamble_add_user_files(char **own);
// After a job, while its compiler exists.
void preamble_finish_job(const struct job *job);
// After the session: notes the verdict.
void preamble_finish(void);
