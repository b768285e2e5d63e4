// Following a change from where it was made to every promise that it can reach. Effects reach a
// function's callers. Values also reach what it passes them to, and who shares its variables.
#pragma once

#include "domains/ir/promises.h"
#include "domains/ir/subject.h"

// These extend the `ir_impact` bits.
enum {
  // The function's own values are as before, but new code looks at them or branches among them.
  IR_IMPACT_INSPECTION = 16,
  // Its stack memory is within reach of calls that could not get at it before.
  IR_IMPACT_STACK = 32,
  // What it gives back to its callers can differ, and not only what they pass to it.
  IR_IMPACT_RESULT = 64,
};

// Notes a change to a function or variable, for the next withdrawal.
void ir_note_impact(LLVMValueRef symbol, unsigned impact);
// Whether the function has edits whose promises are still to be withdrawn, which its code would
// take along to another function.
bool ir_awaits_withdrawal(LLVMValueRef function);
// Call it before a symbol is freed.
void ir_forget_impact(LLVMValueRef symbol);
// Notes that an instruction has been edited, at a phase for a loop.
void ir_note_loop_edit(LLVMValueRef instruction);

// Drops what the noted changes can have made false. It erases nothing.
void ir_withdraw_promises(const ir_subject *subject);
// Does so now, if the changes that wait are another plugin's. What that one promised was about the
// code as it left it.
void ir_withdraw_for_other_plugins(const ir_subject *subject);

// Between these, LLVM works on one function or loop at a time, and what a withdrawal has dropped
// elsewhere stays dropped. That keeps a pass that edits every function, or every loop, linear.
void ir_withdrawal_end_module_pass(void);
void ir_withdrawal_end_function_pass(void);
