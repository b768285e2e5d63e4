// neverc_plugin.run has the compiler start once, and parse each run of leading includes once, for
// many sources. The process forks where they part, so each goes on from the very state that a
// compile of its own would have reached.
//
// NEVERC_SHARED_INCLUDES holds a socket's descriptor and the size of the largest source. The
// command names any one of the sources. Where it would read that, it says `ready`, and takes
// requests. Each is three texts that end with a NUL:
//
//   include SOURCE TEXT    A child parses the directives, says `ready`, and takes the next
//   requests. check SOURCE OFFSET    A child compiles the source from that byte on. leave The
//   process ends. The other two texts are empty.
//
// When a child has ended, its parent says its exit status, and takes requests again. Each answer is
// a line. Standard output and error must be files for appending; after a check they hold all that
// its compile would have printed.
//
// The runner takes a result only if its receipt has `sharing exact`. `sharing barred` says that the
// plugins can tell the difference. `sharing allowed` answers a command without jobs.
#pragma once

#include "job/job.h"

// Takes the variable.
void shared_includes_begin(void);
// False if the job is to share and cannot, and so must not run.
bool shared_includes_accept(const struct job *job);
// After the session: notes the verdict.
void shared_includes_finish(void);
