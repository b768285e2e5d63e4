// What code does with an address.
#pragma once

#include "domains/ir/changes.h"

typedef enum ir_address_use {
  IR_USE_READ = 1,
  IR_USE_WRITE = 2,
  IR_USE_CALL = 4,
  IR_USE_COMPARE = 8,
  // It becomes a number.
  IR_USE_NUMBER = 16,
  // It goes where we cannot follow it.
  IR_USE_ESCAPE = 32,
  IR_USE_VOLATILE = 64,
} ir_address_use;

static inline bool ir_is_pointer(LLVMValueRef value) {
  return value && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}
static inline bool ir_is_call_of(LLVMValueRef user, LLVMValueRef callee) {
  return ir_operand_classify(user) == KIND_IR_CALL && LLVMGetCalledValue(user) == callee;
}
bool ir_is_lifetime_marker(LLVMValueRef instruction);
// The function that the value is, or is an alias of. Else null.
LLVMValueRef ir_function_behind(LLVMValueRef value);

// The `ir_address_use` bits for one operand, and for the addresses that are computed from it.
unsigned ir_uses_through(LLVMValueRef user, unsigned index);
// The same for all uses of an object that the changes have left alone. It stops at `enough`.
unsigned ir_old_uses_of(const ir_changes *changes, LLVMValueRef object, unsigned enough);

// Whether the nearest old instruction, before or after a new one, accesses the same object. Then
// the new one is taken to report that access, as a tracer's or a checker's would.
bool ir_accompanies_access(const ir_changes *changes, LLVMValueRef instruction,
                           LLVMValueRef object);
