// LLVM's optimisation pipeline and the phases inside it. `engine_` functions are adapters; the
// others are the C side, which the adapters call.
#pragma once

#include "engine/ir_analyses.h"

G_BEGIN_DECLS

// The ir.pass.* phases, in the order in which they first fire.
typedef enum ir_point {
  IR_POINT_PRE_OPT,
  IR_POINT_PIPELINE_START,
  IR_POINT_EARLY_SIMPLIFICATION,
  IR_POINT_PEEPHOLE,
  IR_POINT_LATE_LOOP,
  IR_POINT_LOOP_END,
  IR_POINT_SCALAR_LATE,
  IR_POINT_CGSCC_LATE,
  IR_POINT_OPTIMIZER_EARLY,
  IR_POINT_VECTORIZER_START,
  IR_POINT_VECTORIZER_END,
  IR_POINT_OPTIMIZER_LAST,
  IR_POINT_POST_OPT,
  IR_POINT_PRE_CODEGEN,
  IR_POINT_COUNT,
} ir_point;

// Whether a pipeline that is being built needs a pass at the point. Yes is taken as a promise.
bool ir_point_claim(ir_point point);

// Each returns whether a plugin changed the IR. `lent` is owned by the callee.
bool ir_point_fire_module(ir_point point, LLVMModuleRef module);
// `affected` gets the functions that have lost attributes or flags through the change.
bool ir_point_fire_function(ir_point point, LLVMValueRef function, GPtrArray *affected);
// `touched` gets the instructions that the change may have affected.
bool ir_point_fire_loop(ir_point point, LLVMValueRef header, ir_analyses *lent, GPtrArray *touched,
                        GPtrArray *affected);
// Call it once a pass over the whole module has ended, in which those two may have fired.
void ir_points_end_sweep(LLVMModuleRef module);
// The same for a pass over one function.
void ir_points_end_function_pass(void);
// A plugin has made `function` refer to `target` in a way that LLVM's call graph cannot follow.
void ir_point_refuse_reference(ir_point point, LLVMValueRef function, LLVMValueRef target);

// Whether the pass events below would do anything.
bool ir_pass_events_wanted(void);
// Returns whether the pass is to run. `function` is null for a pass over more than one. Every
// begin has its end, also when the pass does not run.
bool ir_pass_begin(const char *name, LLVMModuleRef module, LLVMValueRef function, bool optional);
void ir_pass_end(bool changed);

// One call that the inliner is considering.
typedef struct ir_inlining {
  LLVMValueRef call;
  // Why the call cannot be inlined, or null.
  const char *obstacle;
  // It is to an `always_inline` function.
  bool mandatory;
  // LLVM's decision at first.
  bool inlined;
  struct ir_inline_advisor *advisor;
} ir_inlining;

bool ir_inlining_wanted(void);
void ir_inlining_decide(ir_inlining *inlining);
// The inliner is handing over to other passes.
void ir_inlining_pause(void);
// LLVM's estimate for a call that is neither mandatory nor impossible.
void engine_ir_inline_cost(const ir_inlining *inlining, int32_t *cost, int32_t *threshold);

// The middle end of one compile job.
typedef struct ir_compile {
  LLVMModuleRef module;
  bool from_source, passes_disabled, saves_temporaries, is_lto_backend;
  bool optimizes, prepares_for_lto, writes_ir, runs_back_end;
} ir_compile;

bool ir_compile_wanted(void);
// Returns the module to go on with: the compile's own, or another that the caller then owns.
LLVMModuleRef ir_compile_generate(ir_compile *compile);
// Stands in for the whole pipeline, through the four adapters below.
void ir_compile_run(ir_compile *compile);
// A fat LTO object holds its module as bitcode too, and that copy must be finished like any other.
bool ir_compile_finishes_copy(void);
bool ir_compile_finish_copy(LLVMModuleRef copy);

void engine_ir_optimize(ir_compile *compile);
// What even -O0 does: sanitizers, profiling, `always_inline`.
void engine_ir_run_mandatory_passes(ir_compile *compile);
void engine_ir_write(ir_compile *compile, bool edited);
// Leaves the back end nothing to do.
void engine_ir_discard(ir_compile *compile);

// An empty module for the same target, with the same flags.
LLVMModuleRef engine_ir_blank_module(LLVMModuleRef model);
// The names of LLVM's passes, laid out as `opt --print-passes` does. The caller frees the text.
char *engine_ir_pass_listing(void);
// Visits the functions that are defined now, apart from those that `visit` erases on the way.
bool engine_ir_each_definition(LLVMModuleRef module, bool (*visit)(LLVMValueRef, void *),
                               void *data);

G_END_DECLS
