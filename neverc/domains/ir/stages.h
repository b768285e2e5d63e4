// What a compile and link-time optimisation have in common.
#pragma once

#include <llvm-c/Types.h>

// Sets what lto_in_module answers on this thread.
void ir_set_in_lto_module(bool value);

// Fires ir.pass.pre_codegen if the back end comes next, and verifies what plugins have edited.
void ir_leave_middle_end(LLVMModuleRef module, bool runs_back_end);
