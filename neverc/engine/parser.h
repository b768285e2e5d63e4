// The parser of the current task's translation unit, and plugin attributes.
#pragma once

#include "engine/ast.h"
#include "engine/tokens.h"

G_BEGIN_DECLS

// An attribute's name is "x" or "ns::x". Whether Clang has it in `[[]]`, or else as a GNU
// attribute.
bool engine_attribute_is_builtin(const char *name, bool bracketed);
// Makes the spelling known to every compile. Call it before the first starts. It keeps the string.
// Clang accepts and ignores an attribute that is `on_types`.
void engine_add_attribute(const char *name, bool bracketed, bool on_types);

// The engine calls the rest.

// After each top-level declaration. Returns whether it has pushed tokens, the last of which is the
// one that the parser was looking at.
bool parser_on_declaration_end(const pp_token *lookahead);
void parser_on_end(void);
// The plugin attribute whose name is at `location` applies to `target`. Returns its annotation, or
// null after an error.
const char *parser_on_attribute(raw_location location, ast_node *target);

G_END_DECLS
