#include "domains/ir/points.h"

#include "domains/ir/analysis_cache.h"
#include "domains/ir/firing.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/values.h"
#include "domains/ir/withdrawal.h"
#include "engine/lto.h"
#include "host/diagnostics.h"

#include <llvm-c/Core.h>

static const struct {
  phase_id phase;
  enum { UNIT_MODULE, UNIT_FUNCTION, UNIT_LOOP } unit;
} POINTS[IR_POINT_COUNT] = {
    [IR_POINT_PRE_OPT] = {PHASE_IR_PASS_PRE_OPT, UNIT_MODULE},
    [IR_POINT_PIPELINE_START] = {PHASE_IR_PASS_PIPELINE_START, UNIT_MODULE},
    [IR_POINT_EARLY_SIMPLIFICATION] = {PHASE_IR_PASS_EARLY_SIMPLIFICATION, UNIT_MODULE},
    [IR_POINT_PEEPHOLE] = {PHASE_IR_PASS_PEEPHOLE, UNIT_FUNCTION},
    [IR_POINT_LATE_LOOP] = {PHASE_IR_PASS_LATE_LOOP, UNIT_LOOP},
    [IR_POINT_LOOP_END] = {PHASE_IR_PASS_LOOP_END, UNIT_LOOP},
    [IR_POINT_SCALAR_LATE] = {PHASE_IR_PASS_SCALAR_LATE, UNIT_FUNCTION},
    [IR_POINT_CGSCC_LATE] = {PHASE_IR_PASS_CGSCC_LATE, UNIT_FUNCTION},
    [IR_POINT_OPTIMIZER_EARLY] = {PHASE_IR_PASS_OPTIMIZER_EARLY, UNIT_MODULE},
    [IR_POINT_VECTORIZER_START] = {PHASE_IR_PASS_VECTORIZER_START, UNIT_FUNCTION},
    [IR_POINT_VECTORIZER_END] = {PHASE_IR_PASS_VECTORIZER_END, UNIT_FUNCTION},
    [IR_POINT_OPTIMIZER_LAST] = {PHASE_IR_PASS_OPTIMIZER_LAST, UNIT_MODULE},
    [IR_POINT_POST_OPT] = {PHASE_IR_PASS_POST_OPT, UNIT_MODULE},
    [IR_POINT_PRE_CODEGEN] = {PHASE_IR_PASS_PRE_CODEGEN, UNIT_MODULE},
};

typedef struct progress {
  bool in_order;
  // The points that have a pass in the pipeline, as bits.
  unsigned claimed;
  // The first point that has not had its turn.
  ir_point next;
} progress;

static const task_local_type progress_type = {sizeof(progress), NULL};

void ir_points_fire_in_order(void) {
  ((progress *)task_local(&progress_type))->in_order = true;
}

void ir_points_forget_claims(void) {
  ((progress *)task_local(&progress_type))->claimed = 0;
}

bool ir_point_claim(ir_point point) {
  // The compile has fired every point. Only this one promises to see the same code again.
  if (lto_in_module() && point != IR_POINT_PEEPHOLE)
    return false;
  // A module-wide point also stands in for the points before it.
  bool wanted = POINTS[point].unit == UNIT_MODULE ? phase_group_active(GROUP_IR_PASS)
                                                  : phase_active(POINTS[point].phase);
  if (wanted && current_task)
    ((progress *)task_local(&progress_type))->claimed |= 1U << point;
  return wanted;
}

static ir_subject function_subject(LLVMValueRef function, GPtrArray *affected) {
  return (ir_subject){.module = LLVMGetGlobalParent(function),
                      .editable = true,
                      .function = function,
                      .defers_appendices = true,
                      .affected = affected};
}

void ir_points_end_sweep(LLVMModuleRef module) {
  if (!current_task)
    return;
  ir_merge_appendices(module);
  ir_withdrawal_end_module_pass();
  ir_doubt_unoptimised();
}

void ir_points_end_function_pass(void) {
  if (current_task)
    ir_withdrawal_end_function_pass();
}

bool ir_point_fire_function(ir_point point, LLVMValueRef function, GPtrArray *affected) {
  ir_subject subject = function_subject(function, affected);
  ir_fire(&(phase_event){.phase = POINTS[point].phase, .subject = &subject}, NULL);
  return subject.changes != 0;
}

static bool fire_loops(ir_point point, LLVMValueRef function, const GPtrArray *headers,
                       GPtrArray *touched, GPtrArray *affected) {
  ir_subject subject = function_subject(function, affected);
  subject.visits_loops = true;
  subject.touched = touched;
  for (guint i = headers->len; i-- > 0;) {
    subject.loop = headers->pdata[i];
    ir_fire_keeping_analyses(&(phase_event){.phase = POINTS[point].phase, .subject = &subject},
                             NULL);
  }
  ir_hand_over(&subject);
  return subject.changes != 0;
}

bool ir_point_fire_loop(ir_point point, LLVMValueRef header, ir_analyses *lent, GPtrArray *touched,
                        GPtrArray *affected) {
  g_autoptr(GPtrArray) headers = g_ptr_array_new();
  g_ptr_array_add(headers, header);
  ir_analyses_adopt(lent);
  return fire_loops(point, engine_analyses_function(lent), headers, touched, affected);
}

typedef struct sweep {
  ir_point point;
  bool changed;
} sweep;

static bool sweep_function(LLVMValueRef function, void *data) {
  sweep *self = data;
  if (POINTS[self->point].unit == UNIT_FUNCTION) {
    self->changed |= ir_point_fire_function(self->point, function, NULL);
  } else {
    g_autoptr(GPtrArray) headers = ir_loop_headers(function);
    self->changed |= fire_loops(self->point, function, headers, NULL, NULL);
  }
  return !scope_halted();
}

static bool fire_everywhere(ir_point point, LLVMModuleRef module) {
  if (POINTS[point].unit == UNIT_MODULE)
    return ir_fire_module(POINTS[point].phase, module);
  sweep self = {.point = point};
  if (phase_active(POINTS[point].phase))
    engine_ir_each_definition(module, sweep_function, &self);
  ir_points_end_sweep(module);
  return self.changed;
}

bool ir_point_fire_module(ir_point point, LLVMModuleRef module) {
  progress *state = task_local(&progress_type);
  if (!state->in_order)
    return fire_everywhere(point, module);
  bool changed = false;
  while (state->next <= point) {
    ir_point due = state->next++;
    if (due == point || !(state->claimed & (1U << due)))
      changed |= fire_everywhere(due, module);
  }
  return changed;
}

void ir_point_refuse_reference(ir_point point, LLVMValueRef function, LLVMValueRef target) {
  const char *from = ir_name(function);
  const char *to = ir_name(target);
  report_error("a plugin at %s made '%s' refer to '%s', which is about to be deleted or leads back "
               "to '%s'; the inliner cannot follow that, so do it at a phase for the whole module",
               phase_infos[POINTS[point].phase].name, from, to, from);
}
