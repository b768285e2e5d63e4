// Bitcode that was compiled with a plugin whose edits can be made only by the back end carries a
// mark, which a later step removes only if it has that plugin too.
#pragma once

#include "host/plugin.h"

#include <llvm-c/Types.h>

// Whether it edits at any phase of link-time optimisation or of the back end.
bool plugin_edits_in_lto(const plugin *candidate);

// Whether any loaded plugin does.
bool lto_edits_wanted(void);

// Both concern the plugins that are loaded.
void lto_add_marks(LLVMModuleRef module);
void lto_remove_marks(LLVMModuleRef module);
