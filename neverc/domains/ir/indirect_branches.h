// LLVM's back end makes an address after an indirect branch relative to one before it, and keeps
// its `nuw` even if the offset is then negative. Clang's own code seldom has that shape, but edits
// do.
#pragma once

#include <llvm-c/Types.h>

// Takes the flag off every address that this could happen to.
void ir_guard_indirect_branches(LLVMModuleRef module);
