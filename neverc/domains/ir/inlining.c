// ir.inline_decision.
#include "domains/ir/analysis_cache.h"
#include "domains/ir/firing.h"
#include "domains/ir/values.h"
#include "engine/ir_pipeline.h"

#include <llvm-c/Core.h>

typedef struct decision {
  ir_subject subject;
  ir_inlining *inlining;
} decision;

bool ir_inlining_wanted(void) {
  return phase_active(PHASE_IR_INLINE_DECISION);
}

void ir_inlining_decide(ir_inlining *inlining) {
  LLVMValueRef caller = ir_function_of(inlining->call);
  decision self = {{.module = LLVMGetGlobalParent(caller), .function = caller}, inlining};
  const char *callee = ir_name(LLVMGetCalledValue(inlining->call));
  ir_fire_keeping_analyses(
      &(phase_event){.phase = PHASE_IR_INLINE_DECISION, .subject = &self, .label = callee}, NULL);
  if (inlining->inlined)
    ir_inlining_pause();
}

void ir_inlining_pause(void) {
  ir_analyses_clear();
}

static NevercStatus frame_inlining(const scope *frame, ir_inlining **inlining) {
  const decision *self;
  TRY(ir_frame_subject(frame, PHASE_IR_INLINE_DECISION, &self));
  *inlining = self->inlining;
  return OK;
}

NevercStatus ir_optimization_get_call(scope_ref frame, ir_operand_ref *call) {
  ir_inlining *inlining;
  TRY(frame_inlining(frame, &inlining));
  *call = inlining->call;
  return OK;
}

NevercStatus ir_optimization_will_inline(scope_ref frame, bool *inlined) {
  ir_inlining *inlining;
  TRY(frame_inlining(frame, &inlining));
  *inlined = inlining->inlined;
  return OK;
}

NevercStatus ir_optimization_get_inline_obstacle(scope_ref frame, const char **obstacle) {
  ir_inlining *inlining;
  TRY(frame_inlining(frame, &inlining));
  *obstacle = inlining->obstacle;
  return OK;
}

NevercStatus ir_optimization_get_inline_cost(scope_ref frame, NevercIRInlineCost *cost) {
  ir_inlining *inlining;
  TRY(frame_inlining(frame, &inlining));
  engine_ir_inline_cost(inlining, &cost->Cost, &cost->Threshold);
  return OK;
}

NevercStatus ir_optimization_advise_inlining(scope_ref frame, bool inlined) {
  ir_inlining *inlining;
  TRY(frame_inlining(frame, &inlining));
  if (!inlining->obstacle && !inlining->mandatory)
    inlining->inlined = inlined;
  return OK;
}
