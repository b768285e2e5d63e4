#pragma once

#include "engine/ast.h"

// Fires `sema.record_layout` for a record, unless it has been fired. Doing so as soon as the record
// is finished keeps the phase from firing inside a callback that only asks for a size.
void layout_settle(ast_node *record);
