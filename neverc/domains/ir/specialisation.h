// What LLVM has built into the code about a symbol whose uses it all saw: that a parameter is
// always small, that a variable is never written. Unlike a promise, that cannot be taken back. It
// is told from the traces that LLVM's passes leave.
#pragma once

#include "domains/ir/changes.h"

// Remembers the module's symbols as they are before LLVM's next pipeline.
void ir_survey_symbols(LLVMModuleRef module);
// From here to the next call, symbols that were not local in the survey count as untouched. A link
// makes them local a while before it optimises them.
void ir_set_awaiting_pipeline(bool is_awaiting);
// What is known about a symbol also holds for its copy, or under its new name.
void ir_inherit_specialisation(const char *name, const char *heir);
// Notes a variable that a plugin has declared or defined, and that the program's code does not
// know.
void ir_note_plugins_variable(LLVMValueRef variable);
bool ir_is_plugins_variable(LLVMValueRef value);
// Call it when LLVM may have worked on the module.
void ir_doubt_unoptimised(void);
bool ir_is_optimised(LLVMModuleRef module);
// Takes away the unnamed addresses that Clang gave to static C++ functions. Later they would pass
// for LLVM's finding that it has seen all the calls.
void ir_remove_false_traces(LLVMModuleRef module);

// What the function's body takes for granted about a parameter, or null: the text of a `range` or
// `nonnull` attribute, or IR_UNUSED_PARAMETER if it no longer looks at it. `changes` may be null.
#define IR_UNUSED_PARAMETER "unused"
const char *ir_parameter_assumption(const ir_changes *changes, LLVMValueRef function,
                                    unsigned index);
// Whether callers may have left out what they wrote to the memory behind a parameter.
bool ir_is_parameter_unread(LLVMValueRef function, unsigned index);
bool ir_is_result_dropped(LLVMValueRef function);
// Whether a caller that knows only the C prototype could get a wrong result.
bool ir_is_function_specialised(const ir_changes *changes, LLVMValueRef function);
// Whether its callers no longer pass all that the C prototype has.
bool ir_has_lost_parameters(LLVMValueRef function);
// Writes the traces down in attributes of our own, before they are dropped with the promises.
void ir_record_specialisation(const ir_changes *changes, LLVMValueRef function);

typedef enum ir_variable_fate {
  // What it can hold is built into the code that read it.
  IR_LOADS_FOLDED = 1,
  // Its memory does not have what the program wrote, or not in that form.
  IR_STORES_DROPPED = 2,
  // The programmer has made it constant.
  IR_CONSTANT_IN_SOURCE = 4,
} ir_variable_fate;
// The `ir_variable_fate` bits, which are remembered. `had_uses` tells of uses that the changes
// took.
unsigned ir_variable_fate_of(const ir_changes *changes, LLVMValueRef variable, bool had_uses);
// The plugin has given the variable other contents, and the code to go with them.
void ir_forget_variable_fate(LLVMValueRef variable);

// Refuses the changes that go against any of that. See late_edits.c.
NevercStatus ir_check_late_edits(const ir_changes *changes);
// The same, ahead of an edit that would wipe the traces out.
NevercStatus ir_check_exportable(LLVMValueRef symbol);
NevercStatus ir_check_swappable(LLVMValueRef variable);
// The same for machine code, where only the symbol is known. `callee` may be null.
NevercStatus ir_check_redirectable(LLVMValueRef old, LLVMValueRef callee);
NevercStatus ir_check_accessible(LLVMValueRef variable, bool reads, bool writes);
