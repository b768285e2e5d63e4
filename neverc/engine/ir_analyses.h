// LLVM's analyses of one function, apart from any pass manager. Each is computed at first use.
// Blocks are passed as values, and a loop is its header.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct ir_analyses ir_analyses;

ir_analyses *engine_analyses_new(LLVMValueRef function);
void engine_analyses_free(ir_analyses *analyses);
// Null once the function has been deleted.
LLVMValueRef engine_analyses_function(const ir_analyses *analyses);
void engine_analyses_invalidate(ir_analyses *analyses, bool control_flow);

typedef enum ir_relation {
  IR_RELATION_DOMINATOR,
  IR_RELATION_POST_DOMINATOR,
  IR_RELATION_DOMINATED,
  IR_RELATION_ALL_LOOPS,
  // The rest are about the innermost loop that holds the block.
  IR_RELATION_HEADER,
  IR_RELATION_PREHEADER,
  IR_RELATION_BLOCKS,
  IR_RELATION_LATCHES,
  IR_RELATION_EXITS,
  IR_RELATION_PARENT,
  IR_RELATION_CHILDREN,
} ir_relation;

// Appends the blocks that stand in this relation to `block`.
void engine_analyses_related(ir_analyses *analyses, ir_relation relation, LLVMValueRef block,
                             GPtrArray *blocks);
bool engine_analyses_dominates(ir_analyses *analyses, bool post, LLVMValueRef block,
                               LLVMValueRef other);
// For two instructions of one block.
bool engine_analyses_comes_before(LLVMValueRef instruction, LLVMValueRef other);
// 0 if it is not known.
uint32_t engine_analyses_trip_count(ir_analyses *analyses, LLVMValueRef header, bool maximum);

// A size of 0 is unknown. The results are numbered as NevercIRAlias and NevercIRAccess are.
unsigned engine_analyses_alias(ir_analyses *analyses, LLVMValueRef left, uint64_t left_size,
                               LLVMValueRef right, uint64_t right_size);
unsigned engine_analyses_access(ir_analyses *analyses, LLVMValueRef instruction,
                                LLVMValueRef address, uint64_t size);
// Fills as many words as the value's width needs.
void engine_analyses_known_bits(ir_analyses *analyses, LLVMValueRef value, uint64_t *zeros,
                                uint64_t *ones);
// Fills in how often each block runs in one call, in the function's order.
void engine_analyses_frequencies(ir_analyses *analyses, double *frequencies);

// How often the profile saw the function called, or 0.
uint64_t engine_profile_entry_count(LLVMValueRef function);

typedef struct ir_profile_cutoff {
  double share, counter_share;
  uint64_t count;
} ir_profile_cutoff;

// Reads a row of the profile's summary. False past the last one, or without a profile.
bool engine_profile_cutoff(LLVMModuleRef module, size_t index, ir_profile_cutoff *cutoff);

// Appends the module's definitions, callees before callers, with a null after each cycle of calls
// and after each function that is in none.
void engine_analyses_call_order(LLVMModuleRef module, GPtrArray *functions);

G_END_DECLS
