// The code as its author wrote it, before macros were expanded.
#pragma once

#include "engine/ast.h"

G_BEGIN_DECLS

// A token that belongs to the node and to none of its children, if it has one.
raw_location engine_ast_own_token(const ast_node *node);
// Whether a token stands in a file or in a macro's argument there, rather than in a macro's body.
bool engine_source_is_written(raw_location token);
// As engine_source_exact_characters, but a macro's whole argument never counts as the whole use.
raw_range engine_source_written_characters(raw_range tokens);
// False only if no macro of the unit has ever had this name.
bool engine_source_may_be_macro(const char *name);
// Calls `take` with the characters of each written use of a macro that expands to exactly these
// tokens. If `last` is 0, the expansion only has to start with `first`.
void engine_source_macro_uses(raw_location first, raw_location last,
                              void (*take)(void *data, raw_range use), void *data);

G_END_DECLS
