// Keeping a call's convention, and the way it passes each value, in step with its callee's.
#pragma once

#include "domains/ir/values.h"

// Gives a new or redirected call those of its callee.
void ir_match_callee(LLVMValueRef call);
// LLVM gives `fastcc` to a function whose calls it all sees. This takes it back, for callers that
// are yet to come.
void ir_restore_c_convention(LLVMValueRef function);
// Whether it is a static function that ThinLTO has made global, for other modules to call.
bool ir_is_shared_static(LLVMValueRef function);
