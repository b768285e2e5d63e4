// Which stretches of a compile can be done in parts. All else is done on the whole module, which is
// always right.
#pragma once

#include "engine/split.h"

// `options` are the job's. The next three matter only if this holds, and consider the plugins too.
bool split_allows_parts(const GArray *options);
bool split_allows_back_end(const GArray *options);
bool split_has_machine_passes(void);
// Its `after_pass` is NULL if none of the optimiser can be split.
split_stage split_optimizer_stage(const GArray *options);

// Whether the module has at least that many instructions, and nothing that ties it together.
bool split_suits_module(LLVMModuleRef module, size_t least_size);
