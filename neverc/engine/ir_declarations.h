// The symbols of C declarations.
#pragma once

#include "engine/ast.h"

#include <glib.h>
#include <llvm-c/Types.h>

G_BEGIN_DECLS

// Null unless the node is a function or a variable with linkage. The caller frees it.
char *engine_ir_symbol_name(const ast_node *declaration);

// Maps the name of each symbol that the current translation unit declares at file scope, which the
// table takes over, to its definition or else its last declaration.
void engine_ir_index_declarations(GHashTable *index);
// What Clang emitted the symbol for, in any language and scope. Null once the back end has run.
ast_node *engine_ir_emitted_declaration(const char *symbol);
// Whether it is an inline function of a system header. In C, a static one does not count.
bool engine_ir_is_system_inline(const ast_node *declaration);

// A new module in which Clang has declared the function that the current translation unit declares
// by that name, and does not define. Null if there is none.
LLVMModuleRef engine_ir_declare_from_source(LLVMContextRef context, const char *name);

G_END_DECLS
