// Walking and classifying IR, for the slots that read it and those that edit it.
#pragma once

#include "engine/ir_values.h"
#include "slots/ir.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator.
#define ir_each_function(each, module)                                                             \
  for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each))
#define ir_each_block(each, function)                                                              \
  for (LLVMBasicBlockRef each = LLVMGetFirstBasicBlock(function); each;                            \
       each = LLVMGetNextBasicBlock(each))
#define ir_each_instruction(each, block)                                                           \
  for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;                                   \
       each = LLVMGetNextInstruction(each))
#define ir_each_phi(each, block)                                                                   \
  for (LLVMValueRef each = LLVMGetFirstInstruction(block); LLVMIsAPHINode(each);                   \
       each = LLVMGetNextInstruction(each))
#define ir_each_use(each, value)                                                                   \
  for (LLVMUseRef each = LLVMGetFirstUse(value); each; each = LLVMGetNextUse(each))
// NOLINTEND(bugprone-macro-parentheses)

// A literal is told from a pointer to an LLVM value by its low bits.
enum { IR_SMALL_LITERAL = 1, IR_BOXED_LITERAL = 2 };
static inline bool ir_is_literal(ir_operand_ref operand) {
  return (uintptr_t)operand & (IR_SMALL_LITERAL | IR_BOXED_LITERAL);
}

static inline LLVMBasicBlockRef ir_block(LLVMValueRef value) {
  return LLVMValueAsBasicBlock(value);
}
static inline LLVMValueRef ir_block_value(LLVMBasicBlockRef block) {
  return LLVMBasicBlockAsValue(block);
}

static inline bool ir_is_terminator(LLVMValueRef value) {
  return value && LLVMIsATerminatorInst(value);
}

// The function that an instruction, block or argument is in. Else null.
LLVMValueRef ir_function_of(LLVMValueRef value);
unsigned ir_parameter_index(LLVMValueRef parameter);
// A constant that is built from others: no global and no plain number.
bool ir_is_compound_constant(LLVMValueRef value);
// 0 for a value that cannot have any.
unsigned ir_operand_count(LLVMValueRef value);
const char *ir_name(LLVMValueRef value);
const char *ir_kind_name(LLVMValueRef value);
// The type behind the value, as the slot GetValueType gives it.
LLVMTypeRef ir_value_type(LLVMValueRef value);
bool ir_has_alignment(LLVMValueRef value);

bool ir_is_static_alloca(LLVMValueRef instruction);
bool ir_is_entry(LLVMBasicBlockRef block);
bool ir_is_address_taken(LLVMBasicBlockRef block);
// Whether it is a static alloca, or the call that shows those to the function's handlers.
bool ir_belongs_to_entry(LLVMValueRef instruction);
// The `landingpad`, `catchswitch`, `catchpad` or `cleanuppad` that starts the block, or null.
LLVMValueRef ir_pad_of(LLVMBasicBlockRef block);
// The first instruction from this one on that is no phi or pad, or null. A `catchswitch` stops it.
LLVMValueRef ir_skip_block_head(LLVMValueRef instruction);
LLVMValueRef ir_first_insertion_point(LLVMBasicBlockRef block);
// A block without a terminator, which LLVM's analyses cannot cope with, or null.
LLVMBasicBlockRef ir_unfinished_block(LLVMValueRef function);
// The function that a call names, or null, also for an instruction that is no call.
LLVMValueRef ir_direct_callee(LLVMValueRef instruction);

// The position of `name` among name_of(first) to name_of(limit - 1), or an error with a suggestion.
NevercStatus ir_find_name(const char *what, const char *name, const char *(*name_of)(unsigned),
                          unsigned first, unsigned limit, unsigned *found);
const char *ir_linkage_name(unsigned linkage);
const char *ir_visibility_name(unsigned visibility);

// These last as long as a slot's results.
const char *ir_text(LLVMValueRef value, bool as_reference);
// The start of the value's text, for an error.
const char *ir_describe(LLVMValueRef value);
