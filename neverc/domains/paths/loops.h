// The analyser ends a path in a loop's fifth round, so it would never see what follows a loop that
// counts to ten. Forgetting the count lets the path leave.
#pragma once

#include "domains/paths/explorer.h"

// At EVENT_REPEAT.
void loop_forget_counters(execution_path *path);
bool node_is_loop(const ast_node *node);
