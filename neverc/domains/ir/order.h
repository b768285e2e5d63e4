// Which of two instructions of a block comes first. LLVM answers by renumbering the whole block
// after each insertion; these ranks leave gaps, so that only a few neighbours are renumbered.
#pragma once

#include "domains/ir/journal.h"

bool ir_comes_before(LLVMValueRef first, LLVMValueRef second);
// For an instruction that has changed its place.
void ir_forget_rank(LLVMValueRef instruction);
