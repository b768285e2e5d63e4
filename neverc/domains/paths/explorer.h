// Runs one checker over the unit. Each has an exploration of its own, so that what it finds does
// not depend on which others are loaded.
#pragma once

#include "domains/paths/facts.h"
#include "host/phases.h"

// Something that a report may show as a step. It is from UNIQUE.
typedef struct path_note {
  const char *message;
  const ast_node *at;
  // Only reports about this show it. Null stands for all.
  const void *subject;
} path_note;

// One way for a path to go on from an event.
typedef struct execution_path {
  const path_event *event;
  // Null once the path has ended.
  const path_state *state;
  facts_ref facts;
  // Of path_note, or null.
  GPtrArray *notes;
} execution_path;

typedef struct checker checker;
struct checker {
  const subscription *subscriber;
  // Of first declarations: the functions to explore, and those to follow calls into. Calls of
  // small functions are followed too. Null stands for all.
  GHashTable *explored, *followed;
  // Takes callers first, and leaves out a static function that has been explored from one.
  bool skips_followed;

  bool (*wants)(checker *self, path_event_kind kind, facts_ref facts, const ast_node *subject);
  void (*on_event)(checker *self, execution_path *path);
  // The rest may be null. This one may change the usual treatment.
  void (*treat_call)(checker *self, const path_event *call, call_treatment *treatment);
  facts_ref (*on_escape)(checker *self, facts_ref facts, path_value *symbol, escape_route route);
  void (*after_function)(checker *self, const ast_node *function, bool is_complete);
};

// Whether there is a tree to explore: it is C, and has no errors in it.
bool unit_can_be_explored(void);
// Call these two around all use of facts and places. The second shows the reports.
void explorer_begin(void);
bool explorer_end(void);
void explore(checker *self);
// Whether the function has too many paths to follow the calls that merely might matter.
bool explorer_is_sparing(void);

// The ways to go on from the current event, which start as one.
size_t path_count(void);
execution_path *path_at(size_t index);
execution_path *path_fork(const execution_path *path);
// Narrows the path to where the comparison holds. Returns false, and ends it, if that is nowhere.
bool path_assume(execution_path *path, const path_value *left, comparison relation,
                 const path_value *right);
// The same, and returns a fork for where it does not hold, which may have ended too.
execution_path *path_split(execution_path *path, const path_value *left, comparison relation,
                           const path_value *right);
void path_set(execution_path *path, fact changed);
void path_add_note(execution_path *path, const char *message, const void *subject);

// Reads an operator such as "<=" at the start of the text. Returns its length, or 0.
size_t comparison_parse(const char *text, comparison *relation);
const char *comparison_text(comparison relation);
static inline comparison comparison_negated(comparison relation) {
  return relation ^ 1;
}
