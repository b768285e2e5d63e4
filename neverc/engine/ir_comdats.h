// Groups of sections, of which the linker keeps one for each name.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>

G_BEGIN_DECLS

// The functions and variables in the group, in no particular order.
void engine_ir_comdat_members(LLVMComdatRef group, GPtrArray *members);

G_END_DECLS
