// Giving what a plugin makes from IR types all that Clang gives the same C in that unit. No change
// here is logged.
#pragma once

#include "neverc/ir/gen.h"

#include <llvm-c/Types.h>

// What Clang makes of a C function of one type.
typedef struct ir_function_model {
  LLVMValueRef declaration, definition;
  // Whether the models have that type, and do not just stand in for it.
  bool is_exact;
} ir_function_model;

NevercStatus ir_find_function_model(LLVMModuleRef unit, LLVMTypeRef type, ir_function_model *model);
// Says how the arguments of a new declaration or indirect call are passed.
void ir_pass_as_in_c(LLVMValueRef holder, const ir_function_model *model);
// Goes by the name, also under -fno-builtin, where Clang does not.
void ir_mark_if_returns_twice(LLVMValueRef function);
void ir_declare_as_in_c(LLVMValueRef function, const ir_function_model *model);
// Adds the attributes for generating code that the function does not have yet.
void ir_define_as_in_c(LLVMValueRef function, const ir_function_model *model);
// Copies the metadata that KCFI and CFI check indirect calls against, unless `to` has its own.
void ir_copy_call_type(LLVMValueRef from, LLVMValueRef to);
// Copies the visibility, and whether the symbol is sure to be in this image.
void ir_bind_like(LLVMValueRef symbol, LLVMValueRef model);

// The model is an array of this many bytes, the least to which x86-64 gives a larger alignment.
enum { IR_MODEL_ARRAY_SIZE = 16 };
NevercStatus ir_find_variable_model(LLVMModuleRef unit, bool is_definition, bool is_thread_local,
                                    LLVMValueRef *model);

// An `i8` or `i16` does not tell whether C's type is signed, and many ABIs need to know. This marks
// such a parameter or result, so that the plugin still has time to say.
void ir_mark_unknown_sign(LLVMValueRef holder, unsigned index);
// Removes the marks. Fails the task where a sign matters and is still unknown.
bool ir_settle_unknown_signs(LLVMModuleRef module);
