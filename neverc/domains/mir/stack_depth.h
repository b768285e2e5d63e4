// How deep the stack gets in a function whose frame is laid out, and at each of its calls.
#pragma once

#include "domains/mc/stack_use.h"
#include "domains/mir/subject.h"
#include "host/results.h"
#include "slots/mir.h"

// Depths count bytes from the caller's stack pointer, so they include a pushed return address.
typedef struct stack_walk {
  const mir_subject *subject;
  machine_function_facts facts;
  stack_use nothing;
  // The depth that the prologue reaches.
  int64_t frame_depth;
  bool is_realigned;

  // The depth at the current instruction.
  int64_t depth;
  int64_t deepest;
  const char *obstacle;
  stack_call_list calls;
  // Other than tail calls.
  bool has_calls;
} stack_walk;

// Whether the current callback comes after the layout of frames.
bool mir_is_past_frame_layout(const machine_function_facts *facts);
// For a function that LLVM has laid out no frame for: fills in what its instructions take.
void mir_measure_bare_frame(const mir_subject *subject, NevercStackFrame *frame);

// Steps over an instruction that is no call or return. False if it moves the stack pointer by an
// unknown amount.
bool stack_walk_step(stack_walk *self, const mc_code *code);
// A null callee is a pointer.
void stack_walk_call(stack_walk *self, const char *callee, bool is_tail_call);
// Steps over inline assembly. False if it may use the stack in a way that cannot be followed.
bool stack_walk_assembly(stack_walk *self, machine_instruction *instruction);
