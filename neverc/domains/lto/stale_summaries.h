// While it internalises, a link sets attributes and unnamed addresses from its inputs' summaries
// and symbol tables. Those know nothing of an edit at lto.pre_opt.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>

GHashTable *lto_save_promises(LLVMModuleRef module);
// Takes back what the link has promised since, and frees the table.
void lto_restore_promises(LLVMModuleRef module, GHashTable *saved);
