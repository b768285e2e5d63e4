// Which job of a chain runs the emission and assembly hooks, and what to say where none can.
#pragma once

#include "job/job.h"

bool job_makes_assembly(const struct job *job);

// Under -save-temps, compiled code passes through two jobs and must be edited in only one. Its
// instructions are edited as they are assembled, and its inline assembly as it is compiled.
bool job_text_is_assembled_later(void);
bool job_input_was_compiled_here(void);

// Warns each plugin that edits at a phase which this job's code will never go through. An
// outside linker under -flto is an error.
void job_warn_of_skipped_edits(const struct job *job);
