// Assembly text on its way through the assembly phases.
#pragma once

#include "host/phases.h"

typedef struct assembly_subject {
  const char *path;
  GString *text;
  bool edited;
} assembly_subject;

phase_event assembly_event(assembly_subject *subject, phase_id phase);

// Fires assembly.print and verifies the edits against the `original`. It reports its own errors.
bool assembly_run_printing(assembly_subject *subject, GBytes *original);
