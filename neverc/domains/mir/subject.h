// One machine function at one point of the back end, as its callbacks see it.
#pragma once

#include "domains/architecture/architecture.h"
#include "engine/codegen.h"
#include "host/scope.h"

typedef struct mir_subject {
  backend *owner;
  const target_tables *tables;
  machine_pass *pass;
  machine_function *function;
  // Branch ranges are fixed, so no block may grow.
  bool cannot_grow;
  // Whether the callback replaces a built-in pass, and whether it has asked for that pass to run
  // too.
  bool is_replacement, keeps_builtin;
  // Whether edits were committed, and whether the verifier found errors even without them.
  bool edited, was_invalid;

  // Made at first use.
  machine_printer *printer;
  machine_flow *flow;
  struct mir_liveness *liveness;
} mir_subject;

extern const subject_type mir_subject_type;

// For slots that have been given a machine handle, which only such a callback can hold.
static inline mir_subject *mir_current(void) {
  return current_scope->event->subject;
}

const char *mir_function_name(machine_function *function);
// A `run` for subscriptions whose callback is a NevercMachineCallback.
bool mir_call_with_function(const subscription *callee, phase_event *event);

// Registers by name, virtual ones and "NOREG" included.
const char *mir_register_name(const mir_subject *subject, unsigned reg);
NevercStatus mir_find_register(const mir_subject *subject, const char *name, unsigned *reg);
NevercStatus mir_find_physical(const mir_subject *subject, const char *name, unsigned *reg);
NevercStatus mir_check_exists(const mir_subject *subject, unsigned reg);
static inline bool mir_is_virtual(unsigned reg) {
  return (reg & MACHINE_VIRTUAL) != 0;
}
static inline bool mir_is_physical(const machine_value *value) {
  return value->kind == MACHINE_REGISTER && value->reg && !mir_is_virtual(value->reg);
}

const char *mir_kind_name(machine_kind kind);
const char *mir_opcode_name(const mir_subject *subject, machine_instruction *instruction);
// A detached instruction for a plugin's assembly text.
machine_instruction *mir_make_assembly(machine_function *function, const char *text,
                                       const unsigned *clobbers, size_t count);
// The instruction as text, in result memory.
const char *mir_quote(machine_instruction *instruction);

// An instruction's operands in turn:
//
//   for (mir_operands each = {instruction}; mir_next_operand(&each);)
typedef struct mir_operands {
  machine_instruction *instruction;
  unsigned next;
  machine_operand *operand;
  machine_value value;
} mir_operands;
bool mir_next_operand(mir_operands *self);
// Its explicit operands. One that is neither a physical register nor a number is a null expression.
mc_code mir_as_code(const mir_subject *subject, machine_instruction *instruction);
