// A protocol says which calls acquire and release something, and what is allowed between. The
// thing is a value that a call gives, as memory is, or an object that it is given, as a lock is.
#pragma once

#include "domains/paths/forms.h"
#include "domains/paths/reports.h"

// The exits through which something has come back held, the latest first.
typedef struct exit_trail {
  const struct exit_trail *earlier;
  const ast_node *function;
  // Null if a summary stands for the function.
  const ast_node *exit;
} exit_trail;

typedef enum hold_status {
  HOLD_HELD,
  HOLD_RELEASED,
  // The call that would have acquired it has failed.
  HOLD_REFUSED,
  // A variable's cleanup function takes care of it.
  HOLD_MANAGED,
} hold_status;

// What a path knows of one thing. Its key is its name BY_ORIGIN.
typedef struct hold {
  hold_status status;
  // Acquisitions less releases. It is below 0 if the caller's hold has been released.
  int count;
  // Of the function that has `site`.
  unsigned depth;
  bool is_value;
  // A value that nothing refers to any more, and one that the caller has given.
  bool is_lost, is_input;
  // Whether anything has been done under the object's protection.
  bool has_worked;
  const call_form *form;
  // The call that acquired it, in the innermost function that is still running.
  const ast_node *site;
  // For messages, and the argument as it was written.
  const char *text, *spelling;
  const exit_trail *exits;
  // The variable that a value was last put in, and what has overwritten that since.
  const path_value *holder;
  const ast_node *overwriter;
} hold;

typedef struct protocol {
  checker base;
  const rule *rule;
  form_table *forms;
  // The first declarations that lead to an acquisition or a release.
  GHashTable *involved;
  // Those that lead to a call that is required or forbidden.
  GHashTable *restricted;
  bool has_objects, has_requirements;
  // Whether the current function can leave its caller with more or less than it had.
  bool has_effect;
  struct object_survey *objects;
  struct value_survey *values;
} protocol;

void hold_set(execution_path *path, const char *key, path_value *subject, hold changed);
bool form_acquires_value(const call_form *form, const ast_node *callee);
// Whether the path has acquired or released by one answer to a test, and then gone by the other.
bool path_is_inconsistent(const protocol *self, const execution_path *path);
// The name of the function that a call node calls, or its text.
const char *callee_text(const ast_node *call);

// Objects.

struct object_survey *objects_begin(void);
void object_acquire(execution_path *path, const call_form *form, call_operand object,
                    bool succeeds);
void object_release(protocol *self, execution_path *path, call_operand object);
// At a load, a store or a call that is none of the protocol's.
void objects_note_work(execution_path *path);
void objects_return(protocol *self, execution_path *path);
void objects_leave_function(protocol *self, const ast_node *function, bool is_complete);
// Reports, and frees the survey.
void objects_end(protocol *self);

// Values.

struct value_survey *values_begin(void);
void values_enter(execution_path *path);
void value_acquire(execution_path *path, const call_form *form, path_value *value);
void value_release(protocol *self, execution_path *path, const fact *held);
// For a value that was not seen to be acquired.
void value_release_given(execution_path *path, call_operand given);
// Whether the call that gave it can have succeeded.
bool value_may_exist(const execution_path *path, const fact *held);
void values_prepare_call(protocol *self, const path_event *call);
facts_ref value_escape(protocol *self, facts_ref facts, path_value *symbol, escape_route route);
void values_store(protocol *self, execution_path *path);
void values_sweep(protocol *self, execution_path *path);
void values_return(protocol *self, execution_path *path);
void values_leave_function(protocol *self, const ast_node *function, bool is_complete);
void values_end(protocol *self);
