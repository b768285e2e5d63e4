// The diagnostics and fixes of the whole invocation, in a form that outlives their units.
#pragma once

#include "domains/diagnostics/fingerprints.h"
#include "engine/diagnostic.h"

// Columns count characters. The strings here and in an edit are interned.
struct span {
  const char *path; // Null for no place.
  unsigned line, column, end_line, end_column;
};

struct source_edit {
  const char *path;
  const char *checksum; // Of the text that the offsets refer to.
  const char *refusal;  // Why the file cannot be edited, or null.
  uint32_t offset, length;
  GString *text;
  const struct edit_shape *shape; // NULL for plain text.
  struct finding *fix;
};

struct finding {
  severity level; // SEVERITY_IGNORED for a fix without a diagnostic.
  const char *rule;
  char *message;
  struct span span;
  GPtrArray *edits; // struct source_edit.
  GPtrArray *notes; // struct finding.
  // Some code has gone unchecked, so the fixes of the others may be incomplete.
  bool blocks_fixes;
  bool is_dropped;
  bool is_step; // See report_step.
  struct fingerprint fingerprint;
  const struct job *job;
  unsigned worker_number; // See lto_worker_number.
};

// Until this is called, nothing is kept.
void findings_start(void);
bool findings_are_kept(void);

// Adds an empty finding. Findings last as long as the process.
struct finding *finding_new(severity level, const char *rule, const char *message);
// Takes the edit's text.
void finding_add_edit(struct finding *self, struct source_edit edit);

// A fix without a diagnostic, whose fix-its are all in files.
void findings_add_fix(const char *plugin_id, const fixit *fixits, size_t count);
size_t findings_count_lost_fixes(void);

// The ruleId of a diagnostic, for the caller to g_free.
char *finding_rule_of(const diagnostic *report);
// From the caret to the end of what is underlined around it, or else of its token.
struct span finding_span_of(const source_place *place);
// The span, or if that is no place in a file, the start of the job's or the invocation's input.
struct span finding_home(struct span span, const struct job *job);

// All struct finding, in the order that they would have without threads.
const GPtrArray *findings_in_order(void);

// Makes each range one of characters in a file. False if one has no such characters.
bool fixits_move_to_file(fixit *fixits, size_t count);
// Why the file that holds the location cannot be edited, or NULL.
const char *source_refusal(raw_location location);
// The location of a place in the current unit, or 0.
raw_location place_location(const source_place *place);

// A copy of the text with the line ending that `source` has at `offset`.
GString *text_for_source(const char *text, size_t size, const char *source, size_t source_size,
                         size_t offset);
// Both results are interned.
const char *source_checksum(const char *text, size_t size);
const char *source_real_path(const char *path);
