// The uses of macros, which the tree does not hold. All of it is in result memory.
#pragma once

#include "domains/patterns/shapes.h"

typedef struct macro_use {
  const char *name;
  raw_range characters;
} macro_use;

typedef RESULT_LIST(macro_use) macro_use_list;

// The written uses that expand to exactly the node. One can be the argument of another.
macro_use_list macro_uses_of(const ast_node *node);
// Those that expand to the head of a statement, without its body.
macro_use_list macro_uses_heading(const ast_node *statement);

// The use as the parts of a call: its name, and then its arguments, which are found below `node`.
// It is empty for a macro that takes none.
code_list macro_use_as_call(macro_use use, ast_node *node);

// The tokens that are written in a range of characters, as by tokens_joined.
const char *tokens_of(raw_range characters);
