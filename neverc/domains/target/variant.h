// What the driver, a module or a function has made of the target's options. The strings are
// interned.
#pragma once

#include "domains/architecture/architecture.h"

#include <llvm-c/Types.h>

// That of the current task. For a link it is what a C file would be compiled for.
target_variant target_current_variant(void);
target_variant target_variant_of(LLVMValueRef function);
// The current target's features as the back end takes them.
const char *target_join_features(const char *const *features, size_t count);
