// What other files need of the passes.
#pragma once

#include "neverc/ir/pass.h"

// Part of the error by which a pass is known to have failed for no other reason.
#define IR_NAKED_REFUSAL "is naked, so new code would overwrite its arguments and has no frame"

NevercStatus ir_subscribe_module_pass(const NevercIRModulePassDescriptor *pass,
                                      bool needs_whole_program);
