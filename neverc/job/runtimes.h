// The compiler's run-time library for the target, which has the arithmetic that the processor
// lacks. neverc/runtimes.ini says where each comes from.
#pragma once

#include "engine/jobs.h"
#include "engine/plan.h"

// The folder of the bundled libgcc, or NULL if Clang finds one or none fits. The caller owns it.
char *runtimes_bundled_folder(const struct plan *plan);

// Lets a link fall back on the bundled files. Takes the command's vectors.
struct planned_command runtimes_complete_link(const struct plan *plan,
                                              struct planned_command command);

// After a failed link, says where to get the libraries that it lacks.
void runtimes_explain_failure(const struct engine_job *job);
