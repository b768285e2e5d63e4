// Which physical registers hold a needed value where.
#pragma once

#include "domains/mir/subject.h"

// Just before the instruction, or with null at the end of the block.
bool mir_is_live(mir_subject *subject, machine_block *block, machine_instruction *instruction,
                 unsigned reg);
// The code that leads up to this position has changed.
void mir_liveness_changed(mir_subject *subject, machine_block *block, machine_instruction *before);
void mir_live_ins_changed(mir_subject *subject, machine_block *block);
void mir_liveness_free(struct mir_liveness *self);

bool mir_units_hold(const mir_subject *subject, const target_units *units, unsigned reg);
