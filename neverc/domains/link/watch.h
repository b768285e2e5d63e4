// Running the built-in LLD with the reports that plugins need. The user's own stay as they were.
#pragma once

#include "domains/link/state.h"

// On success the link has its results. Failures are reported.
bool link_run_lld(link_state *link);
