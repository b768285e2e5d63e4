// Argument registers that plugins have assigned, as the back end sees them.
#pragma once

#include "engine/target.h"

#include <llvm-c/Types.h>

// An argument that the ABI passes in some form of `from` travels in the same form of `to`.
typedef struct argument_move {
  unsigned from, to;
} argument_move;

// Whether any module of this process may have such functions.
bool conventions_in_use(void);
// From each function that has an assignment to its array of moves, or null if none has. It warns of
// the assignments that later changes to the module have made wrong, and leaves them out.
GHashTable *conventions_of_module(LLVMModuleRef module);
