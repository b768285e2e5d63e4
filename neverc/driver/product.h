// The object or the assembly text of a job, from before it is made until it is in place.
// All three run inside the job's task, report their own errors, and do nothing for other jobs.
#pragma once

#include "job/job.h"

// Once the outputs are declared. It also warns of the edits that this job cannot apply.
void product_prepare(struct job *job);
// Runs the object or assembly phases on the staged file. A linked image is only converted, if its
// name asks for another format.
bool product_finish(struct job *job);
// Calls `commit` inside object.commit or assembly.commit.
bool product_commit(struct job *job, bool (*commit)(struct job *job));
