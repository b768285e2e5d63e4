// Diagnostics from plugins and from the host.
#pragma once

#include "engine/diagnostic.h"
#include "host/errors.h"

typedef struct plugin plugin;

// What the diagnostics domain does with a diagnostic before and after it is shown.
typedef struct diagnostic_hooks {
  // Gives a finding the level that the user has asked for.
  void (*control)(diagnostic *report);
  // May change the level and the message. Returns a new message for the caller to g_free, or null.
  char *(*review)(diagnostic *report);
  void (*record)(const diagnostic *report);
} diagnostic_hooks;

// Call it before anything can be reported.
void diagnostics_set_hooks(diagnostic_hooks given);
// For a diagnostic that its caller has printed.
void diagnostics_record(const diagnostic *report);

// `-w` and `-Werror` for diagnostics that no task's sink takes.
void diagnostics_configure(bool ignore_warnings, bool warnings_are_errors);

// The severity after those two.
severity diagnostics_configured_level(const diagnostic *report);

// Prints without Clang, and returns the severity after `-w` and `-Werror`.
severity diagnostics_print(int file, const diagnostic *report);

// Tags the message with the plugin and code, hands it to the task's sink or prints it, and fails
// the task (or the session) if it ends up as an error. `source`, `place` and `details` may be null.
// Returns whether it was shown, in which case notes may follow.
bool report_diagnostic(severity level, const plugin *source, uint32_t code, const char *message,
                       const source_place *place, const diagnostic_details *details);
// The same for what a plugin has found in the user's code. It needs `plugin_id`, and may have a
// `code` or a `rule`. A warning takes its rule's severity. Report its notes with report_diagnostic.
bool report_finding(diagnostic report);
// A note that is a step on the path to the finding before it. SARIF has those as a code flow.
bool report_step(const plugin *source, const char *message, const source_place *place);
// "PLUGIN:RULE", "PLUGIN:CODE" or "PLUGIN", for the caller to g_free. Null if no plugin reports.
char *diagnostic_tag(const diagnostic *report);
// An error saying that one of the plugin's callbacks has failed. Returns whether it was shown.
bool report_plugin_failure(const plugin *source, const char *message);

// "neverc: error: ...", which fails the task or the session. Returns false.
PRINTF(1) bool report_error(const char *format, ...);
PRINTF(1) void report_warning(const char *format, ...);

// Whether an error was reported outside any task.
bool diagnostics_session_failed(void);
// Whether this task has passed the limit on diagnostics, which cancels the session.
bool diagnostics_overflowed(void);
