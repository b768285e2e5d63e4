// What an IR phase hands to its callbacks, and how it learns what they changed.
#pragma once

#include "host/phases.h"

#include <llvm-c/Types.h>

typedef enum ir_change {
  IR_CHANGED_INSTRUCTIONS = 1,
  // Blocks or edges.
  IR_CHANGED_CONTROL_FLOW = 2,
  // Globals were added, erased or altered.
  IR_CHANGED_MODULE = 4,
} ir_change;

// An event of `ir_subject_type` points to this, or to a struct that starts with it.
typedef struct ir_subject {
  // Set by whoever fires the phase.
  LLVMModuleRef module;
  // Whether editors, providers and interceptors may begin a transaction.
  bool editable;
  // If set, the only function that they may change. They may still declare functions, add
  // variables, and change all of a variable but an initializer that it came with.
  LLVMValueRef function;
  // At a phase for a loop, its header. Blocks and edges must then stay as they are.
  LLVMValueRef loop;
  // Whether callbacks come for each loop, and so must not each cost as much as the function.
  bool visits_loops;
  // Whether the firer calls ir_merge_appendices, once for all functions.
  bool defers_appendices;

  // The `ir_change` bits of committed edits. The builder only ever sets them.
  unsigned changes;
  // If the firer sets it, it collects the instructions that those edits may have affected.
  GPtrArray *touched;
  // If the firer sets it, it collects the functions that have lost promises through those edits.
  GPtrArray *affected;
} ir_subject;

extern const subject_type ir_subject_type;

// Completes the lists of constructors and kept symbols. Call it before LLVM works on the module.
void ir_merge_appendices(LLVMModuleRef module);
