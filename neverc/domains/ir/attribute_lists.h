// Reading and changing attributes alike on functions and on calls. A change is not logged.
#pragma once

#include "host/results.h"

#include <llvm-c/Core.h>

typedef RESULT_LIST(LLVMAttributeRef) ir_attribute_list;

// 0 for a name that is not one of LLVM's own.
unsigned ir_attribute_kind(const char *name);

// These last as long as a slot's results.
ir_attribute_list ir_attributes_at(LLVMValueRef holder, LLVMAttributeIndex index);
const char *ir_attribute_name(LLVMAttributeRef attribute);

// The holder's own attribute of that name, or null.
LLVMAttributeRef ir_find_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
static inline bool ir_has_attribute(LLVMValueRef holder, const char *name) {
  return ir_find_attribute(holder, LLVMAttributeFunctionIndex, name) != NULL;
}
bool ir_is_naked(LLVMValueRef function);

void ir_add_attribute(LLVMValueRef holder, LLVMAttributeIndex index, LLVMAttributeRef attribute);
// Adds an attribute that has no value.
void ir_add_named_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
void ir_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);

// Lets a rollback restore all of the holder's attributes.
void ir_save_attributes(LLVMValueRef holder);
