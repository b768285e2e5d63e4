// What is known about each function while plugins have the IR, and forgetting it as they edit.
#pragma once

#include "domains/ir/subject.h"
#include "engine/ir_analyses.h"

// What an analysis relies on, and an open transaction may have undone for the moment.
typedef enum ir_soundness {
  // Each block has its terminator.
  IR_SOUND_BLOCKS = 1,
  // Each phi has its entries.
  IR_SOUND_PHIS = 2,
  // Nothing is defined in terms of itself.
  IR_SOUND_DEFINITIONS = 4,
} ir_soundness;

typedef struct ir_facts {
  ir_analyses *analyses;
  // Plugins' own results by name, or null.
  GHashTable *results;
  // The `ir_soundness` bits that edits have put in doubt.
  unsigned doubts;
} ir_facts;

// The builder calls this for each step of an edit or a rollback that changes `value` in `function`.
void ir_note_edit(LLVMValueRef function, LLVMValueRef value, unsigned changes);

ir_facts *ir_facts_of(LLVMValueRef function);
// Fails for a declaration, and unless the function is sound up to that level.
NevercStatus ir_analyses_of(LLVMValueRef function, ir_soundness level, ir_analyses **analyses);
// Takes over analyses that are computed already.
void ir_analyses_adopt(ir_analyses *analyses);

// Counts the firings that will call ir_analyses_clear. Without one, the callback's end does.
void ir_analyses_hold(int change);
void ir_analyses_clear(void);

// For a valid function, outer loops first.
GPtrArray *ir_loop_headers(LLVMValueRef function);
// `block` may have been freed.
bool ir_is_loop_header(LLVMValueRef function, LLVMValueRef block);

// The module's cycles of calls, kept by call_graph.c and released with the rest.
typedef struct ir_call_graph ir_call_graph;
ir_call_graph **ir_cached_call_graph(void);
void ir_call_graph_note_edit(ir_call_graph *graph, LLVMValueRef function);
void ir_call_graph_free(ir_call_graph *graph);
