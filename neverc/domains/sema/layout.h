#pragma once

#include "engine/ast.h"

// Fires `sema.record_layout` for each record in a tree that has no layout yet. Clang would ask only
// when a size is needed, which may be inside a callback of the provider's own plugin. That plugin
// cannot be re-entered, so its provider would be skipped.
void layouts_decide(ast_node *root);
