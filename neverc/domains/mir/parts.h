// Machine passes on the parts of a split compile. Their callbacks run on the unit's thread, and the
// only IR that they see is the whole module's.
#pragma once

#include "domains/mir/subject.h"

typedef struct backend_part {
  LLVMModuleRef whole;
  // Calls the function on the unit's thread, in the part's turn.
  void (*call)(void (*function)(void *data), void *data);
  // Called once no callback is left for the part. It may be NULL.
  void (*end_turn)(void);
} backend_part;

// Whether a plugin needs one run of the back end for the whole module.
bool backend_needs_whole_module(void);
// The part that this thread is compiling, if machine passes are to run on it. Otherwise NULL.
extern thread_local const backend_part *backend_current_part;

// The module that plugins see, and its counterpart of a symbol in the machine code, which may be
// NULL.
LLVMModuleRef mir_visible_module(const mir_subject *subject);
LLVMValueRef mir_visible_symbol(const mir_subject *subject, LLVMValueRef symbol);
// The reverse. A part gets a declaration if need be.
LLVMValueRef mir_usable_symbol(const mir_subject *subject, LLVMValueRef visible);
