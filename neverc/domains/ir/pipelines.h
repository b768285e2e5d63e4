// Running LLVM's passes outside the compiler's own pipeline.
#pragma once

#include "host/errors.h"

#include <llvm-c/Types.h>

// On `function` if it is given, and else on the module. `pipeline` must be known to be safe.
NevercStatus ir_run_pipeline(LLVMModuleRef module, LLVMValueRef function, const char *pipeline);

// The module's "PIC Level", "PIE Level" or other numeric flag; 0 if it has none.
uint64_t ir_module_flag(LLVMModuleRef module, const char *name);
