#include "domains/ir/analysis_cache.h"

#include "domains/ir/values.h"
#include "host/transaction.h"

#include <llvm-c/Analysis.h>

typedef struct cache {
  // From function to ir_facts.
  GHashTable *facts;
  ir_call_graph *call_graph;
  int holders;
} cache;

static const task_local_type cache_type = {sizeof(cache), NULL};

static void free_facts(void *data) {
  ir_facts *facts = data;
  engine_analyses_free(facts->analyses);
  g_clear_pointer(&facts->results, g_hash_table_unref);
  g_free(facts);
}

void ir_analyses_clear(void) {
  cache *self = task_local(&cache_type);
  g_clear_pointer(&self->facts, g_hash_table_unref);
  g_clear_pointer(&self->call_graph, ir_call_graph_free);
}

static NevercStatus clear_with_scope(void *) {
  ir_analyses_clear();
  return OK;
}

static const scope_local_type clearer_type = {1, clear_with_scope};

static cache *open_cache(void) {
  cache *self = task_local(&cache_type);
  if (!self->holders && current_scope && !current_scope->suspended)
    scope_local(&clearer_type);
  if (!self->facts)
    self->facts = g_hash_table_new_full(NULL, NULL, NULL, free_facts);
  return self;
}

void ir_analyses_hold(int change) {
  ((cache *)task_local(&cache_type))->holders += change;
}

ir_call_graph **ir_cached_call_graph(void) {
  return &open_cache()->call_graph;
}

static ir_facts *add_facts(ir_analyses *analyses) {
  ir_facts *facts = g_new0(ir_facts, 1);
  facts->analyses = analyses;
  g_hash_table_insert(open_cache()->facts, engine_analyses_function(analyses), facts);
  return facts;
}

void ir_analyses_adopt(ir_analyses *analyses) {
  add_facts(analyses);
}

ir_facts *ir_facts_of(LLVMValueRef function) {
  ir_facts *facts = g_hash_table_lookup(open_cache()->facts, function);
  // A new function can have the address of a deleted one.
  if (facts && engine_analyses_function(facts->analyses))
    return facts;
  return add_facts(engine_analyses_new(function));
}

void ir_note_edit(LLVMValueRef function, LLVMValueRef value, unsigned changes) {
  bool control_flow = changes & IR_CHANGED_CONTROL_FLOW;
  ir_facts *facts = ir_facts_of(function);
  engine_analyses_invalidate(facts->analyses, control_flow);
  g_clear_pointer(&facts->results, g_hash_table_unref);
  facts->doubts |= IR_SOUND_DEFINITIONS | (control_flow ? IR_SOUND_BLOCKS : 0) |
                   (control_flow || LLVMIsAPHINode(value) ? IR_SOUND_PHIS : 0);
  ir_call_graph *graph = *ir_cached_call_graph();
  if (graph)
    ir_call_graph_note_edit(graph, function);
}

NevercStatus ir_analyses_of(LLVMValueRef function, ir_soundness level, ir_analyses **analyses) {
  if (LLVMIsDeclaration(function))
    return bad_argument("function", "a definition", "the declaration of '%s'", ir_name(function));
  ir_facts *facts = ir_facts_of(function);
  if (facts->doubts & level && transaction_current()) {
    bool blocks_only = level == IR_SOUND_BLOCKS;
    if (blocks_only ? ir_unfinished_block(function) != NULL
                    : LLVMVerifyFunction(function, LLVMReturnStatusAction))
      return fail(NEVERC_STATUS_INVALID_STATE, "'%s' cannot be analysed while %s",
                  ir_name(function),
                  blocks_only ? "a block lacks its terminator" : "its edits are incomplete");
    facts->doubts &= blocks_only ? ~level : 0;
  }
  *analyses = facts->analyses;
  return OK;
}
