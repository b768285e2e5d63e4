// LLVM's own lists, such as llvm.used, which can only be replaced whole.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>

// Takes the elements that are not `listed` yet, and deletes the list. The module need not have it.
void ir_take_list(LLVMModuleRef module, const char *name, GPtrArray *elements, GHashTable *listed);
// Makes a list of used symbols, unless it would be empty.
void ir_put_list(LLVMModuleRef module, const char *name, const GPtrArray *symbols);
