// Which slots and powers a run used, for the conformance tests.
#pragma once

#include "host/phases.h"

void usage_note_power(phase_id phase, role used);

// Appends them to the file that NEVERC_SLOT_LOG names, if it is set.
void usage_log(void);
