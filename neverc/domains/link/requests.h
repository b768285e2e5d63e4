// What plugins ask of LLD's stages.
#pragma once

#include "domains/link/state.h"

// Fails unless the built-in LLD is still to run.
NevercStatus link_require_steering(const link_state *link);

// Turns the requests that have piled up into inputs and options.
NevercStatus link_settle_requests(link_state *link);
