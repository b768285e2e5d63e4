// Linking plugins' code into a module.
#pragma once

#include "neverc/ir/gen.h"

#include <glib.h>
#include <llvm-c/Types.h>

bool ir_is_helper(LLVMValueRef function);

// Consumes `source`. A failure may have left the destination half linked, so it fails the task.
bool ir_link_or_report(LLVMModuleRef destination, LLVMModuleRef source);

// The functions, variables and aliases that the module defines, without LLVM's own lists.
GPtrArray *ir_defined_symbols(LLVMModuleRef module);
LLVMValueRef ir_find_symbol(LLVMModuleRef module, const char *name);
bool ir_is_local(LLVMValueRef symbol);
void ir_mark_helpers(LLVMModuleRef helper);
// Arranges that one copy of everything in `helper` survives the final link. `digest` tells its
// static symbols from those of other helpers.
void ir_share_definitions(LLVMModuleRef helper, const char *digest);

// The null-terminated driver command that compiles `file` to fit into `module`.
NevercStatus ir_helper_command(LLVMModuleRef module, const char *file, NevercStringList flags,
                               GPtrArray *command);
