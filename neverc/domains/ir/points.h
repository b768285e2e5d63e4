// The ir.pass.* phases of a compile.
#pragma once

#include "domains/ir/subject.h"
#include "engine/ir_pipeline.h"

// The subject at ir.pass.late_loop and ir.pass.loop_end.
typedef struct ir_loop_subject {
  ir_subject subject;
  LLVMValueRef header;
} ir_loop_subject;

// The loop of an event at one of those two, else null.
LLVMValueRef ir_event_loop(const phase_event *event);

// From now on a module-wide point fires once, and first fires the earlier points that the pipeline
// lacks.
void ir_points_fire_in_order(void);
// The pipeline that has claimed its points is not going to run.
void ir_points_forget_claims(void);
