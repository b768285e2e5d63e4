// Summaries let protocols and taint follow calls into other files. A summary is a list of forms.
//
// They are made in rounds before the real compiles. Each round reads the folder that the last one
// has written, and leaves a file named "changed" in its own if another round is needed. The driver
// and neverc_plugin.run both do so, through these two variables.
#pragma once

#include "domains/paths/forms.h"
#include "engine/diagnostic.h"

#define SUMMARIES_VARIABLE "NEVERC_SUMMARIES"
#define NEW_SUMMARIES_VARIABLE "NEVERC_NEW_SUMMARIES"
#define SUMMARIES_CHANGED "changed"

// Takes the place of the first variable. Call it before any job starts.
void summaries_use_folder(const char *folder);
// Whether this compile only makes summaries, and reports nothing.
bool summaries_are_being_made(void);

// Tells the runner that rounds are needed.
void summaries_announce(void);

// These surround one checker, which is known by its rule's tag. The first adds the summaries of
// what the unit calls, unless the table names that already. It returns false if the checker need
// not run, as it would make the same summaries as in the last round.
bool summaries_begin(form_table *forms, const char *tag);
bool summaries_end(void);

bool summaries_say(const char *function, form_role role);
// It does nothing unless summaries are being made.
void summary_add(call_form form);
void summary_locate(call_form *form, source_place place);
