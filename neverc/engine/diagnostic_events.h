// What the engine and the host call with the diagnostics and remarks that pass through them.
#pragma once

#include "engine/diagnostic.h"

G_BEGIN_DECLS

// The level after `-w` and `-Werror`.
severity diagnostic_level(const diagnostic *report, bool ignore_warnings, bool warnings_are_errors);

// Whether anybody wants the two calls below for the compiler's own diagnostics.
bool diagnostics_are_wanted(void);
// Fires diagnostic.emit, which may change the level and the message. Returns the new message for
// the caller to g_free, or null.
char *diagnostic_review(diagnostic *report);
// Keeps a diagnostic that has been shown, if an option asks for that.
void findings_add(const diagnostic *report);
// Does both for a message of the assembler or the linker, which the caller then prints.
char *diagnostic_review_of_tool(diagnostic *report);
// Such as "warning".
const char *severity_name(severity level);

typedef struct remark {
  const char *kind, *pass, *name, *message;
  // Its symbol is the function.
  source_place place;
  // Keys and values in turn, and then null.
  char **arguments;
} remark;

// Whether a plugin wants this pass's remarks, or with null those of any pass.
bool remarks_are_wanted(const char *pass);
void remark_announce(remark *self);

G_END_DECLS
