// Firing the phases whose subject is IR, in a compile or at link time.
#pragma once

#include "domains/ir/subject.h"
#include "host/scope.h"

// As phase_run, for an event whose `phase`, `subject` and perhaps `label` are set. Afterwards LLVM
// may work on the module again. A `builtin` calls ir_hand_over before it lets LLVM do so.
bool ir_fire(phase_event *event, bool (*builtin)(phase_event *event));
// The same, for when the IR stays as it is until the next firing or ir_hand_over.
bool ir_fire_keeping_analyses(phase_event *event, bool (*builtin)(phase_event *event));
// Ends the plugins' turn: completes their edits, and forgets what was computed for them.
void ir_hand_over(const ir_subject *subject);

// Fires a phase at which plugins edit a whole module. Returns whether they changed it; if one has
// failed, the task is marked.
bool ir_fire_module(phase_id phase, LLVMModuleRef module);

// Whether a plugin has changed the IR in this task.
bool ir_was_edited(void);

// The subject of a frame at exactly this phase.
NevercStatus ir_frame_subject(const scope *frame, phase_id phase, void *subject_out);

// For slots that let LLVM change the module, or just `function` if that is given. It checks that
// the callback may, renews its scope, and counts the IR as changed.
NevercStatus ir_begin_rewrite(LLVMModuleRef module, LLVMValueRef function);
// The checks alone.
NevercStatus ir_check_rewrite(LLVMModuleRef module, LLVMValueRef function);
