// Compiling C text under the options of a module's unit.
#pragma once

#include "neverc/ir/gen.h"

#include <llvm-c/Types.h>

// Each module that these give is in the context of `unit`.

// A plugin's code. The caller owns the result.
NevercStatus ir_compile_helper(LLVMModuleRef unit, const char *text, NevercStringList flags,
                               LLVMModuleRef *helper);

// The rest show what Clang makes of a declaration. They compile each text once for each task.

// The text includes no header.
NevercStatus ir_compile_sample(LLVMModuleRef unit, const char *text, LLVMModuleRef *sample);
// The function of that name, or with a null one the last that the text itself declares.
NevercStatus ir_compile_prototype(LLVMModuleRef unit, const char *text, const char *name,
                                  LLVMValueRef *function);
