// Collecting the facts of the jobs, and then writing them or checking the project with them.
#pragma once

#include <glib.h>
#include <stdbool.h>

// These surround the jobs, and report their own errors.
void whole_project_begin(const GPtrArray *jobs);
bool whole_project_end(const GPtrArray *jobs);
// In their place, for a command without inputs. It does nothing without --facts-from=.
bool whole_project_merge(void);
