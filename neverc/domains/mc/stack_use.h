// What a plugin's code does with the stack, and whether that destroys something of the function's:
// data in the red zone, or the return address in the link register.
#pragma once

#include "domains/architecture/architecture.h"

#include <llvm-c/Types.h>

// A summary of instructions that run one after another.
typedef struct stack_use {
  const target_tables *tables;
  unsigned stack_pointer, link;
  // How far the stack pointer is below its first value. An instruction may have made that unknown.
  int64_t depth;
  bool depth_is_unknown;
  bool uses_stack, calls, overwrites_red_zone, overwrites_link;
  // It would do something else if the stack pointer were moved before it.
  bool needs_stack_pointer;
  // It has an address below the stack pointer, or makes a copy from which it could form one.
  bool may_reach_below;
  // The target of the last direct call, and the depth there.
  const mc_expression *callee;
  int64_t call_depth;
  // The offset of the last store below the stack pointer, or 0.
  int64_t scratch_offset;
} stack_use;

// What the function may still need at some place.
typedef struct stack_risks {
  bool red_zone, link, alignment;
} stack_risks;

stack_use stack_use_new(const target_tables *tables);

void stack_use_add(stack_use *self, const mc_code *code);
// Begins the summary of the next stretch of the same code.
void stack_use_restart(stack_use *self);

// Whether the stack pointer is back at its first value.
bool stack_use_is_balanced(const stack_use *self);
// Whether an aligned stack is still aligned for a call at this depth.
bool stack_use_is_aligned(const stack_use *self, int64_t depth);
bool stack_use_does_harm(const stack_use *self, stack_risks risks);
// Whether the architecture's guard around the code prevents the harm and changes nothing else.
bool stack_use_can_be_guarded(const stack_use *self);
// Whether the code calls a C function of the module, which may be null, and a guard can align the
// stack for that.
bool stack_use_wants_alignment(const stack_use *self, mc_toolkit *toolkit, LLVMModuleRef module);
// Either guard prevents the harm.
stack_guard stack_use_guard(const stack_use *self, bool aligns);
// The harm and the way out, to follow "the inserted code". To be freed.
char *stack_use_explain(const stack_use *self);
