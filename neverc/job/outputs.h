// Every file that the invocation writes. An output is written under another name and takes its own
// only when it is committed, so that no reader ever sees half of it.
#pragma once

#include <glib.h>
#include <time.h>

// The first three are written under another name. They differ, as in Clang and LLD, in what becomes
// of a file that is there already.
enum output_mode {
  OUTPUT_STAGED,    // It gets the new contents, and keeps its links and permissions.
  OUTPUT_REPLACING, // A new file takes its name. For the product of a compile.
  OUTPUT_IMAGE,     // The same, even if it is read-only, and its folder must be writable.
  OUTPUT_IN_PLACE,  // Written under its own name, by a tool that cannot be diverted.
  OUTPUT_SCRATCH,   // Passed between jobs, and removed when the invocation ends.
  OUTPUT_STREAM,    // Standard output, a device or a pipe. Never renamed or removed.
};

struct output {
  char *path;
  char *staged_path; // Where to write: a name that nothing has yet, and `path` once committed.
  char *file;        // `path`, past the symbolic links that are written through.
  enum output_mode mode;
  struct timespec old_time; // When an earlier file of its name was last written.
  bool is_committed;
  bool explains_failure; // It is never discarded.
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

// Whether this invocation has written it, under either name.
bool output_is_written(const struct output *output);
// The output to which this thread last failed to write, or NULL. Sets errno to the reason.
const struct output *output_that_failed(void);

// Removes the output, committed or not, and with it any older file of its name that is not
// read-only.
void output_discard(const struct output *output);

// Both are safe in a signal handler.
void outputs_discard_all(void);
void outputs_remove_scratch(void);
