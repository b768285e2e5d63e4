// Bitcode that was compiled with a plugin whose edits can be made only by the back end carries a
// mark, which a later step removes only if it has that plugin too.
#pragma once

#include <llvm-c/Types.h>

// Whether any plugin edits in link-time optimisation or in the back end.
bool lto_edits_wanted(void);

// Both concern the plugins that are loaded.
void lto_add_marks(LLVMModuleRef module);
void lto_remove_marks(LLVMModuleRef module);
