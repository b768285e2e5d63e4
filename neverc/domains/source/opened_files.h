// The files that the preprocessor reads.
#pragma once

#include "host/phases.h"

// Calls `fire`, which is phase_before or phase_after, for a phase about the main file.
void opened_files_notify_main(phase_id phase, bool (*fire)(phase_event *event));
