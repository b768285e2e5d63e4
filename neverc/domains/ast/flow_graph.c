// The slots of AST_ANALYSIS that give the control-flow graph.
#include "domains/ast/flow_graph.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "engine/ast_analysis.h"
#include "slots/ast.h"

typedef struct cfg_block {
  flow_block flow;
  // Of cfg_block, each once.
  GPtrArray *successors, *predecessors;
  struct cfg_block *if_true, *if_false;
  uint32_t index;
  bool reachable;
} cfg_block;

typedef struct cfg {
  cfg_block *blocks, *entry, *exit;
  GPtrArray *in_order;
} cfg;

typedef struct graph_cache {
  GHashTable *by_function;
  GPtrArray *all;
} graph_cache;

static void free_graph(void *data) {
  cfg *graph = data;
  for (cfg_block *block = graph->blocks; block < graph->blocks + graph->in_order->len; block++) {
    g_ptr_array_unref(block->flow.nodes);
    g_ptr_array_unref(block->flow.edges);
    g_ptr_array_unref(block->successors);
    g_ptr_array_unref(block->predecessors);
  }
  g_ptr_array_unref(graph->in_order);
  g_free(graph->blocks);
  g_free(graph);
}

static void release_cache(void *state) {
  graph_cache *cache = state;
  g_hash_table_unref(cache->by_function);
  g_ptr_array_unref(cache->all);
}

static graph_cache *task_cache(void) {
  static const task_local_type type = {sizeof(graph_cache), release_cache};
  graph_cache *cache = task_local(&type);
  if (!cache->all)
    *cache =
        (graph_cache){g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(free_graph)};
  return cache;
}

void cfg_forget(const ast_node *function) {
  g_hash_table_remove(task_cache()->by_function, function);
}

static bool chooses_between_two(const flow_block *flow) {
  return flow->terminator && flow->edges->len == 2 && !node_is(flow->terminator, NODE_SwitchStmt) &&
         !node_is(flow->terminator, NODE_AsmStmt);
}

static void link_block(cfg_block *blocks, const flow_graph *built, cfg_block *block) {
  // Clang gives a call that never returns an edge to the exit block.
  if (block->flow.never_returns)
    return;
  for (guint i = 0; i < block->flow.edges->len; i++) {
    const flow_block *edge = block->flow.edges->pdata[i];
    if (!edge)
      continue;
    cfg_block *next = &blocks[edge - built->blocks];
    if (chooses_between_two(&block->flow))
      *(i == 0 ? &block->if_true : &block->if_false) = next;
    GPtrArray *earlier = next->predecessors;
    if (earlier->len > 0 && earlier->pdata[earlier->len - 1] == block)
      continue;
    g_ptr_array_add(earlier, block);
    g_ptr_array_add(block->successors, next);
  }
}

// The reachable blocks in post-order. Meanwhile a block's `index` counts its visited successors.
static GPtrArray *post_order(cfg_block *entry) {
  GPtrArray *finished = g_ptr_array_new();
  g_autoptr(GPtrArray) path = g_ptr_array_new();
  entry->reachable = true;
  g_ptr_array_add(path, entry);
  while (path->len > 0) {
    cfg_block *block = path->pdata[path->len - 1];
    if (block->index == block->successors->len) {
      g_ptr_array_add(finished, g_ptr_array_steal_index(path, path->len - 1));
      continue;
    }
    // The last successor goes first, so that the reverse order follows the source.
    cfg_block *next = block->successors->pdata[block->successors->len - ++block->index];
    if (!next->reachable)
      g_ptr_array_add(path, next);
    next->reachable = true;
  }
  return finished;
}

static void order_blocks(cfg *graph, size_t count) {
  g_autoptr(GPtrArray) finished = post_order(graph->entry);
  for (guint i = finished->len; i-- > 0;)
    g_ptr_array_add(graph->in_order, finished->pdata[i]);
  for (size_t i = count; i-- > 0;)
    if (!graph->blocks[i].reachable)
      g_ptr_array_add(graph->in_order, &graph->blocks[i]);
  for (guint i = 0; i < count; i++)
    ((cfg_block *)graph->in_order->pdata[i])->index = i;
}

static cfg *build_graph(const ast_node *function) {
  flow_graph built;
  if (!engine_ast_build_flow_graph(function, &built))
    return NULL;
  cfg_block *blocks = g_new(cfg_block, built.count);
  for (size_t i = 0; i < built.count; i++)
    blocks[i] = (cfg_block){.flow = built.blocks[i],
                            .successors = g_ptr_array_new(),
                            .predecessors = g_ptr_array_new()};
  for (size_t i = built.count; i-- > 0;)
    link_block(blocks, &built, &blocks[i]);
  cfg *graph = g_new(cfg, 1);
  *graph = (cfg){blocks, &blocks[built.entry - built.blocks], &blocks[built.exit - built.blocks],
                 g_ptr_array_new()};
  order_blocks(graph, built.count);
  g_free(built.blocks);
  return graph;
}

NevercStatus ast_analysis_get_cfg(ast_node_ref function, cfg_ref *graph) {
  if (!node_is(function, NODE_FunctionDecl) || !node_part(function, AST_BODY))
    return bad_argument("function", "a function with its body", "this %s without one",
                        node_kind_text(function));
  graph_cache *cache = task_cache();
  *graph = g_hash_table_lookup(cache->by_function, function);
  if (*graph)
    return OK;
  *graph = build_graph(function);
  if (!*graph)
    return fail(NEVERC_STATUS_FAILED, "the control flow of '%s' cannot be followed",
                node_name(function));
  g_hash_table_insert(cache->by_function, function, *graph);
  g_ptr_array_add(cache->all, *graph);
  return OK;
}

void cfg_block_locate(cfg_block_ref block, source_place *place) {
  const flow_block *flow = &block->flow;
  ast_node *first = flow->label        ? flow->label
                    : flow->nodes->len ? flow->nodes->pdata[0]
                                       : flow->terminator;
  if (first)
    ast_node_locate(first, place);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and fields.
#define FIELD_SLOT(slot, owner_type, result_type, field)                                           \
  NevercStatus ast_analysis_##slot(owner_type owner, result_type *result) {                        \
    *result = owner->field;                                                                        \
    return OK;                                                                                     \
  }
#define LIST_SLOT(slot, owner_type, list_type, field)                                              \
  NevercStatus ast_analysis_##slot(owner_type owner, list_type *result) {                          \
    for (guint i = 0; i < owner->field->len; i++)                                                  \
      list_add(result, owner->field->pdata[i]);                                                    \
    return OK;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

LIST_SLOT(get_blocks, cfg_ref, cfg_block_list, in_order)
FIELD_SLOT(get_entry_block, cfg_ref, cfg_block_ref, entry)
FIELD_SLOT(get_exit_block, cfg_ref, cfg_block_ref, exit)
FIELD_SLOT(get_block_index, cfg_block_ref, uint32_t, index)
LIST_SLOT(get_block_nodes, cfg_block_ref, ast_node_list, flow.nodes)
FIELD_SLOT(get_block_label, cfg_block_ref, ast_node_ref, flow.label)
FIELD_SLOT(get_terminator, cfg_block_ref, ast_node_ref, flow.terminator)
FIELD_SLOT(get_block_condition, cfg_block_ref, ast_node_ref, flow.condition)
LIST_SLOT(get_successors, cfg_block_ref, cfg_block_list, successors)
LIST_SLOT(get_predecessors, cfg_block_ref, cfg_block_list, predecessors)
FIELD_SLOT(get_true_successor, cfg_block_ref, cfg_block_ref, if_true)
FIELD_SLOT(get_false_successor, cfg_block_ref, cfg_block_ref, if_false)
FIELD_SLOT(is_reachable, cfg_block_ref, bool, reachable)
