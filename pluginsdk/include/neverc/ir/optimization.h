// Running LLVM's passes, and steering those that the compiler runs.
//
// A pipeline is written as for `opt -passes=`: "sroa,instcombine", "default<O2>" or
// "function(gvn),globaldce". It may name optimisation passes only. Running one cannot be rolled
// back, is refused inside a transaction, and ends all IR handles but the module's.
#ifndef NEVERC_IR_OPTIMIZATION_H
#define NEVERC_IR_OPTIMIZATION_H

#include "neverc/ir/objects.h"

/// How LLVM weighs a call. It inlines one whose cost is below the threshold.
typedef struct NevercIRInlineCost {
  /// About 5 for each instruction that inlining would add.
  int32_t Cost;
  int32_t Threshold;
} NevercIRInlineCost;

/// Run or replace pipelines by their text, skip passes, advise the inliner.
NEVERC_TABLE(NevercIROptimizationAPI, IR_OPTIMIZATION, ir.OPTIMIZATION, 1) {
  NevercTableHeader Header;

  /// Runs a pipeline on the module. It leaves `optnone` functions alone, which at -O0 is all of
  /// them, unless `include_optnone` is set.
  NEVERC_METHOD(run_passes)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*RunModulePasses)(NevercIRModule module, const char *pipeline,
                                  NEVERC_OPTIONAL bool include_optnone);
  /// Runs a pipeline of function and loop passes on one function, even an `optnone` one. It gives a
  /// new handle to the function.
  NEVERC_METHOD(run_passes)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*RunFunctionPasses)(NevercIRFunction function, const char *pipeline,
                                    NevercIRFunction *renewed);
  /// Leaves optimisation passes out of the rest of the task's pipeline. With a function's name it
  /// does so only where they would run on that function or its loops.
  NEVERC_METHOD(skip_passes)
  NEVERC_EDITS
  NevercStatus (*SkipPasses)(NevercScope scope, NevercStringList names,
                             NEVERC_OPTIONAL const char *function);

  /// At `ir.run_pass`: the pass, by its name in a pipeline.
  NEVERC_PROPERTY(pass_name)
  NevercStatus (*GetPassName)(NevercFrame frame, NevercName *name);
  /// At `ir.run_pass`: whether an interceptor may skip the pass.
  NEVERC_PROPERTY(pass_is_optional)
  NevercStatus (*IsPassOptional)(NevercFrame frame, bool *optional);
  /// At `ir.run_pass`: whether the pass has run and says that it changed the IR.
  NEVERC_PROPERTY(pass_changed)
  NevercStatus (*HasPassChanged)(NevercFrame frame, bool *changed);

  /// At `ir.inline_decision`: the call.
  NEVERC_PROPERTY(call)
  NevercStatus (*GetCall)(NevercFrame frame, NevercIRCall *call);
  /// At `ir.inline_decision`: LLVM's decision, or the provider's once it has advised.
  NEVERC_PROPERTY(will_inline)
  NevercStatus (*WillInline)(NevercFrame frame, bool *inlined);
  /// At `ir.inline_decision`: why the call cannot be inlined, such as "noinline function
  /// attribute".
  NEVERC_PROPERTY(inline_obstacle)
  NevercStatus (*GetInlineObstacle)(NevercFrame frame, NEVERC_OPTIONAL const char **obstacle);
  /// At `ir.inline_decision`: LLVM's estimate. The cost of a call that it would never inline is the
  /// greatest `int32_t`, and of one that it must, the least.
  NEVERC_PROPERTY(inline_cost)
  NevercStatus (*GetInlineCost)(NevercFrame frame, NevercIRInlineCost *cost);
  /// For the provider of `ir.inline_decision`: overrules LLVM's estimate, though not an obstacle or
  /// `always_inline`. Without advice LLVM's decision stands.
  NEVERC_METHOD(advise_inlining)
  NEVERC_EDITS
  NevercStatus (*AdviseInlining)(NevercFrame frame, bool inlined);
};

#endif
