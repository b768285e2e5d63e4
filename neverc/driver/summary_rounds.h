// Lets protocols and taint follow calls between the sources of one command. The command is first
// run with -fsyntax-only, in other processes, until the summaries of its functions are settled.
#pragma once

#include <glib.h>

// Each does nothing unless a plugin has such a checker and the command compiles several sources.
// The first returns false once it has reported an error.
bool summary_rounds_run(const GPtrArray *jobs);
void summary_rounds_clean_up(void);
