// Instructions whose place or shape something outside the compiler relies on: landing pads of
// indirect branches, entries that tracers patch, and the checks of control-flow integrity.
#pragma once

#include "domains/mir/backend.h"

// Whether an earlier instruction makes what stands at this position conditional.
bool mir_is_in_conditional_block(const mir_subject *subject, machine_block *block,
                                 machine_instruction *before);
bool mir_is_landing_pad(const mir_subject *subject, machine_instruction *instruction);
// The nearest position to the one before this instruction that takes nothing apart.
machine_instruction *mir_safe_position(const mir_subject *subject, machine_block *block,
                                       machine_instruction *before);
// Why the instruction can be neither erased nor changed, or null.
const char *mir_protection_of(const mir_subject *subject, machine_instruction *instruction);

// Hooks around the pass that writes a function out, which tell the stream's editors the same.
void mir_announce_function(const backend_hook *hook, mir_subject *subject);
void mir_announce_function_end(const backend_hook *hook, mir_subject *subject);
