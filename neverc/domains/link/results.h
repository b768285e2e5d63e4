// From LLD's reports to the link's results.
#pragma once

#include "domains/link/state.h"

// The reports that the subscribers of LLD's stages may read.
link_facts link_subscribed_facts(void);
// Fails unless LLD has made these reports, which are among the results of `stage`.
NevercStatus link_require_facts(const link_state *link, link_facts facts, phase_id stage);

void link_note_loaded(link_input *input);
// Null for what the linker made.
link_input *link_loaded_file(link_state *link, const char *name);

// It reports the required symbols that are missing.
bool link_gather_results(link_state *link);
