// Every file that the invocation writes. An output is written under another name and takes its own
// only when it is committed, so that no reader ever sees half of it.
#pragma once

#include <glib.h>

enum output_mode {
  OUTPUT_STAGED,   // Written beside its destination, then renamed.
  OUTPUT_IN_PLACE, // Written under its own name, by a tool that cannot be diverted.
  OUTPUT_SCRATCH,  // Passed between jobs, and removed when the invocation ends.
  OUTPUT_STREAM,   // Standard output, a device or a pipe. Never renamed or removed.
};

struct output {
  char *path;
  char *staged_path; // Where to write: a name that nothing has yet, and `path` once committed.
  enum output_mode mode;
  struct output *next;
};

// Any thread may call these. A path that names a stream becomes OUTPUT_STREAM whatever the mode.
// Outputs last as long as the process.
struct output *output_declare(const char *path, enum output_mode mode);

// Gives a stream a real file as its staged_path, for those who need to read back what was written.
// Committing copies it to the stream.
void output_spool(struct output *output);

// These print their errors on `console`. An output that nobody wrote commits as nothing.
bool output_write(const struct output *output, const char *text, bool append, int console);
bool output_check_writable(const struct output *output, int console);
bool output_commit(struct output *output, int console);

// Whether it has a staged file of its own, which has not been written.
bool output_is_missing(const struct output *output);

// Removes the output, committed or not, and with it any older file of its name.
void output_discard(const struct output *output);

// Both are safe in a signal handler.
void outputs_discard_all(void);
void outputs_remove_scratch(void);
