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
NevercStatus ir_name_is_taken(LLVMValueRef holder);
bool ir_is_local(LLVMValueRef symbol);
void ir_mark_helpers(LLVMModuleRef helper);
// Arranges that one copy of everything in `helper` survives the final link. `digest` tells its
// static symbols from those of other helpers.
void ir_share_definitions(LLVMModuleRef helper, const char *digest);

// A declaration, or a copy of a definition that is only there to be inlined.
bool ir_is_defined_elsewhere(LLVMValueRef symbol);
// Has each name that the helper exports remember which helper it is from.
void ir_mark_origin(LLVMModuleRef helper, const char *digest);
// Call it before the running plugin declares the name, or finds it declared.
void ir_note_reference(LLVMModuleRef module, const char *name);
// Whether the running plugin has declared the name, and neither the program nor another plugin has.
bool ir_is_own_declaration(const char *name);
// Whether a definition that is about to be linked in can have its name.
NevercStatus ir_check_export(LLVMModuleRef module, LLVMValueRef added, NevercIRSharing sharing);
// Arranges for an error if a different shared helper, in any unit, defines the name too.
NevercStatus ir_claim_shared_name(LLVMModuleRef module, LLVMValueRef added, const char *digest);
