// A link job on its way through the link phases. Failures are reported.
#pragma once

#include "job/job.h"

// Whether the job is a link, and a plugin has subscribed to one of its phases.
bool link_is_wanted(const struct job *job);

// From link.full to link.image_verify.
bool link_run(struct job *job);

// From link.side_outputs_verify on, with `commit` as the work of link.commit.
bool link_commit(struct job *job, bool (*commit)(struct job *job));

// The names of the objects, archive members and shared libraries that LLD has loaded so far, or
// NULL if nobody has asked it to say. They last as long as the link's task.
GPtrArray *link_native_inputs(struct job *job);
