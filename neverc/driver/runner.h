// What the compiler does for neverc_plugin.run, which asks for a receipt (host/receipt.h).
#pragma once

#include "job/job.h"

void runner_begin(void);
// Once the plugins have registered: adds -fsyntax-only if NEVERC_MAY_STOP_EARLY is set and none of
// them needs more.
void runner_drop_unneeded_steps(GArray *arguments);
// After a job, while its compiler exists.
void runner_finish_job(const struct job *job);
void runner_finish(void);
