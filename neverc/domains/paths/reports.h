// A path checker's reports, with the steps that lead to them. They are shown in source order when
// the checker has finished.
#pragma once

#include "domains/paths/explorer.h"
#include "host/rules.h"

typedef struct path_report path_report;

void reports_begin(void);
void reports_end(void);

// Records the steps so far, with the notes about `subject`. The draft lasts until reports_end.
path_report *report_draft(const execution_path *path, const void *subject);
void report_add_step(path_report *self, const char *message, source_place place);
// Of those with one rule, place and message, the first is shown. The rule may be null.
void report_submit(path_report *self, const plugin *owner, const rule *broken, source_place place,
                   const char *message);
bool report_is_known(const rule *broken, source_place place, const char *message);
// Drafts and submits, unless such a report is known.
void path_report_now(const execution_path *path, const plugin *owner, const rule *broken,
                     source_place place, const char *message, const void *subject);
// Every plugin with a path checker has a rule for this remark, so that users can turn it off.
NevercStatus reports_register_rule(const plugin *owner);
void report_too_many_paths(const plugin *owner, const ast_node *function);

// Each path_step so far, the earliest first. The caller frees them.
GArray *path_steps(const execution_path *path);
// For a function's body, this is its closing brace.
source_place place_of_node(const ast_node *node);
unsigned line_of_node(const ast_node *node);
