// LLVM's verifier on a few instructions, at a cost that does not depend on their function's size.
#pragma once

#include "domains/ir/values.h"

// Whether they are sure to obey all rules but dominance, given that the control flow was valid and
// has not changed. False only means that the whole function has to be verified.
bool ir_excerpt_is_valid(LLVMValueRef function, const GPtrArray *instructions);
