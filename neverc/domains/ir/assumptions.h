// LLVM optimises a static function or variable for the calls and writes that it sees, so a later
// one more could be miscompiled. A callback may still replace those that are there.
#pragma once

#include "domains/ir/journal.h"

// Notes that what the instruction calls or writes has one such use more (1), or one fewer (-1).
void ir_count_use(LLVMValueRef instruction, int change);
// For the callback's end.
NevercStatus ir_check_assumptions(void);
