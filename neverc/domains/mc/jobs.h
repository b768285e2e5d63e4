// Which job of a chain runs the emission and assembly hooks.
#pragma once

#include <stdbool.h>

// Under -save-temps, compiled code passes through two jobs and must be edited in only one. Its
// instructions are edited as they are assembled, and its inline assembly as it is compiled.
bool job_text_is_assembled_later(void);
bool job_input_was_compiled_here(void);
