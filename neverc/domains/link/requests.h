// What plugins ask of LLD's stages.
#pragma once

#include "domains/link/state.h"

// Fails unless the built-in LLD is still to run.
NevercStatus link_require_steering(const link_state *link);

// Turns the plugins' requests into LLD's inputs and options.
NevercStatus link_apply_requests(link_state *link);
