// Clang's matchers and its control-flow graph.
#pragma once

#include "engine/ast_properties.h"

G_BEGIN_DECLS

// It belongs to no task, and threads can share it.
typedef struct ast_pattern ast_pattern;

// On failure it returns null and sets `error`, for g_free.
ast_pattern *engine_ast_pattern_parse(const char *text, char **error);
void engine_ast_pattern_free(ast_pattern *pattern);
// Calls `found` for each way in which the node fits, with each name followed by its node or type.
void engine_ast_pattern_match(const ast_pattern *pattern, ast_node *node,
                              void (*found)(void *data, ast_node *node, ast_values bound),
                              void *data);
// Makes matchers forget parents, and look for them below this declaration only.
void engine_ast_pattern_limit(const ast_node *declaration);

// One block of a graph. The arrays belong to the caller.
typedef struct flow_block {
  // Of ast_node.
  GPtrArray *nodes;
  ast_node *label, *terminator, *condition;
  // Of flow_block. An edge that is never taken is null. A two-way choice has the true one first.
  GPtrArray *edges;
  bool never_returns;
} flow_block;

typedef struct flow_graph {
  flow_block *blocks, *entry, *exit;
  size_t count;
} flow_graph;

// The blocks are for g_free. It fails for a body with errors.
bool engine_ast_build_flow_graph(const ast_node *function, flow_graph *graph);

G_END_DECLS
