// A promise is anything that LLVM believes without checking it: an attribute, a poison flag, a
// piece of metadata, an alignment, an assumption. This drops those that a change can have made
// false.
#pragma once

#include "domains/ir/values.h"

// The ways in which an edit can change what a function does.
typedef enum ir_impact {
  // It accesses more memory, or does more with a pointer.
  IR_IMPACT_EFFECTS = 1,
  // It does so to memory that the program has too, or it calls other code.
  IR_IMPACT_INTERFERENCE = 2,
  // It has other values, or takes other paths.
  IR_IMPACT_VALUES = 4,
  // Its pointers lead to other objects.
  IR_IMPACT_ADDRESSES = 8,
  IR_IMPACT_ALL = 15,
} ir_impact;

// A promise is named by its holder and one of these.
enum { IR_PROMISE_FLAGS = 0, IR_PROMISE_ALIGNMENT = 1 };
static inline unsigned ir_metadata_promise(unsigned kind) {
  return 2 + 2 * kind;
}
static inline unsigned ir_attribute_promise(unsigned kind) {
  return 3 + 2 * kind;
}

// What a plugin has itself promised, about the code as it left it, stays until it is forgotten.
void ir_spare_promise(LLVMValueRef holder, unsigned promise);
bool ir_is_spared(LLVMValueRef holder, unsigned promise);
void ir_forget_spared_promises(void);

// Each of these takes `ir_impact` bits. The first two return whether they dropped anything.

// For a function or a call: its own attributes, and those of its result and parameters.
bool ir_drop_attributes(LLVMValueRef holder, unsigned impact);
// What a call says about its callee.
bool ir_drop_call_promises(LLVMValueRef call, unsigned impact);
// What a declaration expects of its arguments.
void ir_drop_parameter_attributes(LLVMValueRef function, unsigned impact);
// What an instruction says about its operands and its result.
void ir_drop_instruction_promises(LLVMValueRef instruction, unsigned impact);

// What a prototype says about a function's effects and result, as `const` and `returns_nonnull` do.
// These take a function or a call.
bool ir_has_prototype_promises(LLVMValueRef holder);
void ir_drop_prototype_promises(LLVMValueRef holder);
