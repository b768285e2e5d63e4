// An object on its way through the object phases.
#pragma once

#include "domains/object/model.h"
#include "host/scope.h"

typedef struct object_subject {
  // The output's name, or null for bytes that a plugin asked to have read.
  const char *path;
  // Interned, and null until it is recognised.
  const char *format;
  // Owned. What was read, and later what was written.
  GBytes *bytes;
  object_file *file;
  bool written;
} object_subject;

extern const subject_type object_subject_type;

phase_event object_event(object_subject *subject, phase_id phase);
void object_subject_clear(object_subject *subject);

// These fail with the last error set. CANCELLED means that a callback failed, which is reported.

// Probes and reads `bytes` into `file`.
NevercStatus object_run_reading(object_subject *subject);
// The object passes and the layout. They may choose another `format`.
NevercStatus object_run_passes(object_subject *subject);
// Writes `file` into `bytes` in its `format`, and verifies what plugins changed.
NevercStatus object_run_writing(object_subject *subject);
// Both of those, for an object that goes on to the linker.
NevercStatus object_run_intermediate(object_subject *subject);

bool object_format_is_built_in(const char *format);
bool object_format_provided(phase_id phase, const char *format);
// The format that has these first bytes, or null.
const char *object_format_of_bytes(GBytes *bytes);
// The plugin's format that an output's name asks for, or null.
const char *object_format_of_path(const char *path);

// An empty, editable object for the current target.
NevercStatus object_new_for_target(object_file **file);
