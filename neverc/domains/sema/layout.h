#pragma once

#include "engine/ast.h"

// Fires `sema.record_layout` for the records in a tree that have not had it. Done early, this keeps
// the phase from falling due inside a callback of the provider's own plugin, which it would skip.
void layouts_settle(ast_node *root);
