// Which slots and powers a run used, for the conformance tests.
#pragma once

#include "host/phases.h"

void usage_note_power(phase_id phase, role used);

// An editor counts once it has changed something: by a transaction that has changes when it
// commits, or by another editing slot that succeeds. Thunks call the last two around such a slot.
void usage_note_change(void);
void usage_begin_edit(void);
void usage_end_edit(void);
// For a slot that replaces data: it does not count if the new is the same as the old.
void usage_compare_edit(const void *old, size_t old_size, const void *data, size_t size);

// Appends them to the file that NEVERC_SLOT_LOG names, if it is set.
void usage_log(void);
