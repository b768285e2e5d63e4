// The files that the preprocessor reads.
#pragma once

#include "engine/source_files.h"
#include "host/phases.h"

// Calls `fire`, which is phase_before or phase_after, for a phase about the main file.
void opened_files_notify_main(phase_id phase, bool (*fire)(phase_event *event));

// Gives a computed virtual file its text without opening it as source.
bool opened_files_compute(const pp_file *file);
