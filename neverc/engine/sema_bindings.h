// What a binding to another language has to know, and the tree does not say.
#pragma once

#include "engine/ast_properties.h"

G_BEGIN_DECLS

const char *engine_sema_calling_convention(const ast_type *function);
// Of a function or variable, for g_free.
char *engine_sema_symbol_name(const ast_node *declaration);
// Whether the parser has read the whole unit, and can still be borrowed.
bool engine_sema_has_parsed(void);
// What an object-like macro stands for, or null. It needs engine_sema_has_parsed.
ast_node *engine_sema_macro_expression(const char *name);

G_END_DECLS
