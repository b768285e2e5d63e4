// The ir.pass.* phases of a compile.
#pragma once

#include "domains/ir/subject.h"
#include "engine/ir_pipeline.h"

// From now on a module-wide point fires once, and first fires the earlier points that the pipeline
// lacks.
void ir_points_fire_in_order(void);
// The pipeline that has claimed its points is not going to run.
void ir_points_forget_claims(void);
