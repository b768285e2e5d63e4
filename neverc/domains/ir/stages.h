// What a compile and link-time optimisation have in common.
#pragma once

#include <llvm-c/Types.h>

// Fires ir.pass.pre_codegen if the back end comes next, and verifies what plugins have edited.
void ir_leave_middle_end(LLVMModuleRef module, bool runs_back_end);
