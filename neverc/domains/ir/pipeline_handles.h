#pragma once

#include <llvm-c/Types.h>

// A loop is its header, so that its handle outlives the analysis that found it.
typedef LLVMValueRef ir_loop_ref;
