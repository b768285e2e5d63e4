// Telling the code that was written from the code that macros stand for.
#pragma once

#include "engine/written.h"

// False for what a macro's body supplies. A macro's arguments count as written.
static inline bool node_is_written(const ast_node *node) {
  return engine_source_is_written(engine_ast_own_token(node));
}
