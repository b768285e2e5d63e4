// Groups of sections, of which the linker keeps one for each name.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>

G_BEGIN_DECLS

// The functions and variables in the group, in no particular order.
void engine_ir_comdat_members(LLVMComdatRef group, GPtrArray *members);
const char *engine_ir_comdat_name(LLVMComdatRef group);
// Frees a group that has no members.
void engine_ir_erase_comdat(LLVMModuleRef module, LLVMComdatRef group);

G_END_DECLS
