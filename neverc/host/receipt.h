// A receipt tells neverc_plugin.run what a compile has depended on, so that it can replay it.
//
// The runner names the file in NEVERC_RECEIPT. Each item is a kind, a space, a text and a NUL:
//
//   file INODE PATH        It was looked up. The number is 0 if it was not there.
//   lines PATH             The line filter was asked about it.
//   summary FOLDER/NAME    The summaries of a function were looked up.
//   own FOLDER/FILE        The unit's summaries of the last round were.
//   checkers declared      A plugin has a checker that follows calls by summaries.
//   record NAME            It was put into the unit store.
//   unrepeatable REASON    The same inputs may give another result, or there are other effects.
//   sharing VERDICT        See driver/shared_includes.h.
//   build ID, program PATH The compiler.
#pragma once

#include <glib.h>

// Reads the variable, and keeps it from the programs that plugins start.
void receipt_begin(void);
bool receipt_is_wanted(void);

// These do nothing unless it is wanted. Note a file before it is read.
void receipt_note(const char *kind, const char *format, ...) G_GNUC_PRINTF(2, 3);
void receipt_note_file(const char *path);

// Without a receipt the runner keeps nothing, so a failure needs no message.
void receipt_write(void);

// The value of a variable that is meant for this process alone, or NULL. Call it before any thread
// starts.
const char *environment_take(const char *variable);
