// One use of a macro, pragma, keyword or attribute, for which a provider may give text.
#pragma once

#include "domains/prep/generated_text.h"
#include "engine/ast.h"
#include "engine/preprocessor.h"
#include "host/phases.h"

typedef struct expansion {
  const char *name;
  text_site site;
  // Token arrays, as they were written.
  GPtrArray *arguments;
  // What goes around the provided text, or null.
  const char *prefix, *suffix;
  bool needs_text;
  // Why a provider may give only an empty text here, or null.
  const char *refusal;
  const macro_use *macro;
  ast_node *target;

  // Null until they are provided.
  GString *text;
  GArray *tokens;
  // The location of the first byte of the prefix, or else of the text.
  raw_location start;
} expansion;

// Whether the uses at this phase are not part of the code that their text joins.
static inline bool expansion_stands_apart(phase_id phase) {
  return phase == PHASE_PREP_PRAGMA || phase == PHASE_SYNTAX_EXTENSION_ATTRIBUTE;
}

void expansion_clear(expansion *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(expansion, expansion_clear)

// Fires the phase. Returns false, with the unit stopped, if a plugin fails or a limit is reached.
bool expansion_fire(expansion *self, phase_id phase, bool providers_run);
void expansion_push(const expansion *self);

// Calls a typed provider with the texts of these token arrays, and takes its text.
bool expansion_call(const subscription *callee, phase_event *event, const GPtrArray *arguments);
// The same with the arguments as they were written.
bool expansion_call_as_written(const subscription *callee, phase_event *event);
