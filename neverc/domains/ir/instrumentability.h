// Which functions plugins may instrument.
#pragma once

#include <llvm-c/Types.h>

// Notes in the IR what only the source tells, for a later job that has no syntax tree.
void ir_record_opt_outs(LLVMModuleRef module);
