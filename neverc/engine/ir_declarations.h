// The symbols of C declarations.
#pragma once

#include "engine/ast.h"

#include <glib.h>

G_BEGIN_DECLS

// Null unless the node is a function or a variable with linkage. The caller frees it.
char *engine_ir_symbol_name(const ast_node *declaration);

// Maps the name of each symbol that the current translation unit declares at file scope, which the
// table takes over, to its definition or else its last declaration.
void engine_ir_index_declarations(GHashTable *index);

G_END_DECLS
