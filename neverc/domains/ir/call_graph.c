// Who calls whom. Only the cycles need the whole module, and they are kept for as long as no edited
// function calls other definitions than it did.
#include "domains/ir/analysis_cache.h"
#include "domains/ir/values.h"

#include <llvm-c/Core.h>
#include <string.h>

typedef struct call_node {
  // The defined functions that it called when the graph was made.
  GPtrArray *callees;
  // Its cycle, as a range of `order`.
  guint first, count;
} call_node;

struct ir_call_graph {
  LLVMModuleRef module;
  GPtrArray *order;
  // From function to call_node.
  GHashTable *nodes;
  // From each function edited since the last query to analyses that tell whether it still exists.
  GHashTable *edited;
};

static GPtrArray *callees_of(LLVMValueRef function, bool definitions_only) {
  GPtrArray *callees = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  ir_each_block (block, function)
    ir_each_instruction (call, block) {
      LLVMValueRef callee = ir_direct_callee(call);
      if (callee && !(definitions_only ? LLVMIsDeclaration(callee) : LLVMGetIntrinsicID(callee)) &&
          g_hash_table_add(seen, callee))
        g_ptr_array_add(callees, callee);
    }
  return callees;
}

static void free_node(void *node) {
  g_ptr_array_unref(((call_node *)node)->callees);
  g_free(node);
}

void ir_call_graph_free(ir_call_graph *graph) {
  g_ptr_array_unref(graph->order);
  g_hash_table_unref(graph->nodes);
  g_hash_table_unref(graph->edited);
  g_free(graph);
}

static void free_witness(void *witness) {
  engine_analyses_free(witness);
}

static ir_call_graph *build_graph(LLVMModuleRef module) {
  ir_call_graph *graph = g_new(ir_call_graph, 1);
  graph->module = module;
  graph->order = g_ptr_array_new();
  graph->nodes = g_hash_table_new_full(NULL, NULL, NULL, free_node);
  graph->edited = g_hash_table_new_full(NULL, NULL, NULL, free_witness);
  engine_analyses_call_order(module, graph->order);
  for (guint first = 0, end = 0; end < graph->order->len; end++) {
    if (graph->order->pdata[end])
      continue;
    for (guint i = first; i < end; i++) {
      call_node node = {callees_of(graph->order->pdata[i], true), first, end - first};
      g_hash_table_insert(graph->nodes, graph->order->pdata[i], g_memdup2(&node, sizeof node));
    }
    first = end + 1;
  }
  return graph;
}

void ir_call_graph_note_edit(ir_call_graph *graph, LLVMValueRef function) {
  if (!g_hash_table_contains(graph->edited, function))
    g_hash_table_insert(graph->edited, function, engine_analyses_new(function));
}

static gboolean has_other_callees(void *function, void *witness, void *data) {
  const ir_call_graph *graph = data;
  const call_node *node = g_hash_table_lookup(graph->nodes, function);
  if (!node || !engine_analyses_function(witness) || scope_is_erased(function) ||
      LLVMIsDeclaration(function))
    return true;
  g_autoptr(GPtrArray) callees = callees_of(function, true);
  return callees->len != node->callees->len ||
         (callees->len && memcmp((const void *)callees->pdata, (const void *)node->callees->pdata,
                                 callees->len * sizeof(void *)) != 0);
}

static const ir_call_graph *current_graph(LLVMModuleRef module) {
  ir_call_graph **graph = ir_cached_call_graph();
  if (*graph && ((*graph)->module != module ||
                 g_hash_table_find((*graph)->edited, has_other_callees, *graph)))
    g_clear_pointer(graph, ir_call_graph_free);
  if (!*graph)
    *graph = build_graph(module);
  g_hash_table_remove_all((*graph)->edited);
  return *graph;
}

static void add_functions(ir_function_list *list, const GPtrArray *from, guint first, guint count) {
  for (guint i = first; i < first + count; i++)
    if (from->pdata[i])
      list_add(list, from->pdata[i]);
}

NevercStatus ir_analysis_get_callees(ir_operand_ref function, ir_function_list *callees) {
  g_autoptr(GPtrArray) found = callees_of(function, false);
  add_functions(callees, found, 0, found->len);
  return OK;
}

NevercStatus ir_analysis_get_callers(ir_operand_ref function, ir_function_list *callers) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  ir_each_use (use, function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (ir_direct_callee(call) == function && g_hash_table_add(seen, ir_function_of(call)))
      list_add(callers, ir_function_of(call));
  }
  return OK;
}

NevercStatus ir_analysis_get_call_cycle(ir_operand_ref function, ir_function_list *cycle) {
  const ir_call_graph *graph = current_graph(LLVMGetGlobalParent(function));
  const call_node *node = g_hash_table_lookup(graph->nodes, function);
  if (node && (node->count > 1 || g_ptr_array_find(node->callees, function, NULL)))
    add_functions(cycle, graph->order, node->first, node->count);
  return OK;
}

NevercStatus ir_analysis_get_bottom_up(ir_module_ref module, ir_function_list *functions) {
  const ir_call_graph *graph = current_graph(module);
  add_functions(functions, graph->order, 0, graph->order->len);
  return OK;
}
