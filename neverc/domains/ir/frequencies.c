// How often blocks run, by a profile or by estimate.
#include "domains/ir/analysis_cache.h"
#include "domains/ir/values.h"

#include <llvm-c/Core.h>

// Estimates multiply along chains of calls, and their sums must stay finite.
static const double MAX_ESTIMATED_CALLS = 1e100;

static NevercStatus frequencies_of(LLVMValueRef function, double **frequencies) {
  ir_analyses *analyses;
  TRY(ir_analyses_of(function, IR_SOUND_PHIS, &analyses));
  *frequencies = g_new(double, LLVMCountBasicBlocks(function));
  engine_analyses_frequencies(analyses, *frequencies);
  return OK;
}

NevercStatus ir_analysis_get_block_frequencies(ir_operand_ref function,
                                               ir_frequency_list *frequencies) {
  g_autofree double *found = NULL;
  TRY(frequencies_of(function, &found));
  for (unsigned i = 0, count = LLVMCountBasicBlocks(function); i < count; i++)
    list_add(frequencies, found[i]);
  return OK;
}

static bool is_entered_from_outside(LLVMValueRef function) {
  ir_each_use (use, function)
    if (ir_direct_callee(LLVMGetUser(use)) != function)
      return true;
  LLVMLinkage linkage = LLVMGetLinkage(function);
  return linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage;
}

// `calls` maps each function to how often the blocks so far call it.
static void count_calls(GHashTable *calls, LLVMBasicBlockRef block, double count) {
  ir_each_instruction (call, block) {
    LLVMValueRef callee = ir_direct_callee(call);
    if (!callee)
      continue;
    double *sum = g_hash_table_lookup(calls, callee);
    if (!sum)
      g_hash_table_insert(calls, callee, sum = g_new0(double, 1));
    *sum = MIN(*sum + count, MAX_ESTIMATED_CALLS);
  }
}

static double estimated_calls(GHashTable *calls, LLVMValueRef function) {
  const double *sum = g_hash_table_lookup(calls, function);
  // A member of a cycle may come before all of its callers.
  return sum ? *sum + is_entered_from_outside(function) : 1;
}

NevercStatus ir_analysis_get_block_counts(ir_module_ref module, ir_block_count_list *counts) {
  bool has_profile = engine_profile_cutoff(module, 0, &(ir_profile_cutoff){});
  g_autoptr(GHashTable) calls = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  ir_function_list order = {};
  TRY(ir_analysis_get_bottom_up(module, &order));
  for (size_t i = order.count; i-- > 0;) {
    LLVMValueRef function = order.items[i];
    g_autofree double *frequencies = NULL;
    TRY(frequencies_of(function, &frequencies));
    double entries = has_profile ? (double)engine_profile_entry_count(function)
                                 : estimated_calls(calls, function);
    const double *frequency = frequencies;
    ir_each_block (block, function) {
      NevercIRBlockCount row = {seal_ir_block(LLVMBasicBlockAsValue(block)),
                                entries * *frequency++};
      list_add(counts, row);
      if (!has_profile)
        count_calls(calls, block, row.Count);
    }
  }
  return OK;
}

NevercStatus ir_analysis_get_profile_summary(ir_module_ref module,
                                             ir_profile_cutoff_list *cutoffs) {
  ir_profile_cutoff row;
  for (size_t i = 0; engine_profile_cutoff(module, i, &row); i++)
    list_add(cutoffs, (NevercIRProfileCutoff){row.share, row.count, row.counter_share});
  return OK;
}
