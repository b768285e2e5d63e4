// Dominators and loops.
#include "domains/ir/analysis_cache.h"
#include "domains/ir/values.h"

#include <llvm-c/Core.h>

static GPtrArray *related(ir_analyses *analyses, ir_relation relation, LLVMValueRef block) {
  GPtrArray *blocks = g_ptr_array_new();
  engine_analyses_related(analyses, relation, block, blocks);
  return blocks;
}

static LLVMValueRef one_related(ir_analyses *analyses, ir_relation relation, LLVMValueRef block) {
  g_autoptr(GPtrArray) blocks = related(analyses, relation, block);
  return blocks->len ? blocks->pdata[0] : NULL;
}

// For lists of blocks and of loops alike.
#define ADD_RELATED(list, analyses, relation, block)                                               \
  do {                                                                                             \
    g_autoptr(GPtrArray) found = related(analyses, relation, block);                               \
    for (guint i = 0; i < found->len; i++)                                                         \
      list_add(list, found->pdata[i]);                                                             \
  } while (0)

GPtrArray *ir_loop_headers(LLVMValueRef function) {
  return related(ir_facts_of(function)->analyses, IR_RELATION_ALL_LOOPS, NULL);
}

bool ir_is_loop_header(LLVMValueRef function, LLVMValueRef block) {
  return !LLVMIsDeclaration(function) &&
         one_related(ir_facts_of(function)->analyses, IR_RELATION_HEADER, block) == block;
}

// The analyses of a block's function. For a relation of loops, the block must still head one.
static NevercStatus analyses_for(ir_relation relation, LLVMValueRef block, ir_analyses **analyses) {
  TRY(ir_analyses_of(ir_function_of(block), IR_SOUND_BLOCKS, analyses));
  if (relation > IR_RELATION_HEADER && !ir_is_loop_header(ir_function_of(block), block))
    return fail(NEVERC_STATUS_ERASED_HANDLE, "an edit has dissolved the loop");
  return OK;
}

static NevercStatus get_one(ir_relation relation, LLVMValueRef block, LLVMValueRef *result) {
  ir_analyses *analyses;
  TRY(analyses_for(relation, block, &analyses));
  *result = one_related(analyses, relation, block);
  return OK;
}

static NevercStatus get_blocks(ir_relation relation, LLVMValueRef block, ir_block_list *blocks) {
  ir_analyses *analyses;
  TRY(analyses_for(relation, block, &analyses));
  ADD_RELATED(blocks, analyses, relation, block);
  return OK;
}

// The block of an instruction or an argument, or the block itself.
static LLVMValueRef block_of(LLVMValueRef value) {
  if (LLVMIsAInstruction(value))
    return LLVMBasicBlockAsValue(LLVMGetInstructionParent(value));
  if (LLVMIsAArgument(value))
    return LLVMBasicBlockAsValue(LLVMGetEntryBasicBlock(LLVMGetParamParent(value)));
  return value;
}

// In one block. Blocks and arguments come before the first instruction.
static bool is_no_later(LLVMValueRef value, LLVMValueRef other) {
  return value == other || !LLVMIsAInstruction(value) ||
         (LLVMIsAInstruction(other) && engine_analyses_comes_before(value, other));
}

static NevercStatus dominance(bool post, LLVMValueRef value, LLVMValueRef other, bool *dominates) {
  LLVMValueRef function = ir_function_of(value);
  if (!function)
    return bad_argument("value", "a block, an instruction or an argument", "another value");
  if (ir_function_of(other) != function)
    return bad_argument("other", "a part of the same function", "a value from outside it");
  ir_analyses *analyses;
  TRY(ir_analyses_of(function, IR_SOUND_BLOCKS, &analyses));
  if (block_of(value) == block_of(other))
    *dominates = post ? is_no_later(other, value) : is_no_later(value, other);
  else
    *dominates = engine_analyses_dominates(analyses, post, block_of(value), block_of(other));
  return OK;
}

NevercStatus ir_analysis_dominates(ir_operand_ref value, ir_operand_ref other, bool *dominates) {
  return dominance(false, value, other, dominates);
}

NevercStatus ir_analysis_post_dominates(ir_operand_ref value, ir_operand_ref other,
                                        bool *dominates) {
  return dominance(true, value, other, dominates);
}

NevercStatus ir_analysis_get_dominator(ir_operand_ref block, ir_operand_ref *dominator) {
  return get_one(IR_RELATION_DOMINATOR, block, dominator);
}

NevercStatus ir_analysis_get_post_dominator(ir_operand_ref block, ir_operand_ref *dominator) {
  return get_one(IR_RELATION_POST_DOMINATOR, block, dominator);
}

NevercStatus ir_analysis_get_dominated(ir_operand_ref block, ir_block_list *blocks) {
  return get_blocks(IR_RELATION_DOMINATED, block, blocks);
}

NevercStatus ir_analysis_is_reachable(ir_operand_ref block, bool *reachable) {
  LLVMValueRef dominator;
  TRY(get_one(IR_RELATION_DOMINATOR, block, &dominator));
  *reachable = dominator || !LLVMGetPreviousBasicBlock(LLVMValueAsBasicBlock(block));
  return OK;
}

void ir_loop_locate(ir_loop_ref loop, source_place *place) {
  ir_operand_locate(loop, place);
}

NevercStatus ir_analysis_get_loops(ir_operand_ref function, ir_loop_list *loops) {
  if (LLVMIsDeclaration(function))
    return OK;
  ir_analyses *analyses;
  TRY(ir_analyses_of(function, IR_SOUND_BLOCKS, &analyses));
  ADD_RELATED(loops, analyses, IR_RELATION_ALL_LOOPS, NULL);
  return OK;
}

NevercStatus ir_analysis_get_loop(ir_operand_ref block, ir_loop_ref *loop) {
  return get_one(IR_RELATION_HEADER, block, loop);
}

NevercStatus ir_analysis_get_header(ir_loop_ref loop, ir_operand_ref *header) {
  *header = loop;
  return OK;
}

NevercStatus ir_analysis_get_preheader(ir_loop_ref loop, ir_operand_ref *preheader) {
  return get_one(IR_RELATION_PREHEADER, loop, preheader);
}

NevercStatus ir_analysis_get_loop_blocks(ir_loop_ref loop, ir_block_list *blocks) {
  return get_blocks(IR_RELATION_BLOCKS, loop, blocks);
}

NevercStatus ir_analysis_get_latches(ir_loop_ref loop, ir_block_list *latches) {
  return get_blocks(IR_RELATION_LATCHES, loop, latches);
}

NevercStatus ir_analysis_get_exits(ir_loop_ref loop, ir_block_list *exits) {
  return get_blocks(IR_RELATION_EXITS, loop, exits);
}

NevercStatus ir_analysis_get_parent_loop(ir_loop_ref loop, ir_loop_ref *parent) {
  return get_one(IR_RELATION_PARENT, loop, parent);
}

NevercStatus ir_analysis_get_child_loops(ir_loop_ref loop, ir_loop_list *children) {
  ir_analyses *analyses;
  TRY(analyses_for(IR_RELATION_CHILDREN, loop, &analyses));
  ADD_RELATED(children, analyses, IR_RELATION_CHILDREN, loop);
  return OK;
}

NevercStatus ir_analysis_get_depth(ir_loop_ref loop, uint32_t *depth) {
  for (; loop; ++*depth)
    TRY(get_one(IR_RELATION_PARENT, loop, &loop));
  return OK;
}

NevercStatus ir_analysis_contains(ir_loop_ref loop, ir_operand_ref value, bool *contains) {
  ir_analyses *analyses;
  TRY(analyses_for(IR_RELATION_BLOCKS, loop, &analyses));
  if (ir_function_of(value) != ir_function_of(loop))
    return OK;
  LLVMValueRef around = one_related(analyses, IR_RELATION_HEADER, block_of(value));
  while (around && around != loop)
    around = one_related(analyses, IR_RELATION_PARENT, around);
  *contains = around != NULL;
  return OK;
}

static NevercStatus trip_count(ir_loop_ref loop, bool maximum, NevercInteger *count) {
  ir_analyses *analyses;
  TRY(analyses_for(IR_RELATION_BLOCKS, loop, &analyses));
  TRY(ir_analyses_of(ir_function_of(loop), IR_SOUND_DEFINITIONS, &analyses));
  uint32_t trips = engine_analyses_trip_count(analyses, loop, maximum);
  if (trips)
    *count = result_unsigned(trips);
  return OK;
}

NevercStatus ir_analysis_get_trip_count(ir_loop_ref loop, NevercInteger *count) {
  return trip_count(loop, false, count);
}

NevercStatus ir_analysis_get_max_trip_count(ir_loop_ref loop, NevercInteger *count) {
  return trip_count(loop, true, count);
}
