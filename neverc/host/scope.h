// A scope is one call into a plugin. It holds the keys that seal the handles issued during the
// call, so those handles expire with it.
#pragma once

#include "host/phases.h"
#include "host/task.h"
#include "host/tracing.h"

typedef enum lifetime {
  LIFETIME_SESSION,
  LIFETIME_TASK,
  LIFETIME_CALLBACK,
  // Until the callback returns or lets the compiler work, which may free the objects.
  LIFETIME_EDITION,
  LIFETIME_COUNT
} lifetime;

typedef enum hook {
  HOOK_PROCESS_BEGIN,
  HOOK_REGISTER,
  HOOK_SESSION_BEGIN,
  HOOK_TASK_BEGIN,
  HOOK_TASK_END,
  HOOK_SESSION_END,
  HOOK_DESTROY,
  // A registered callback, which the descriptor does not have.
  HOOK_PROJECT,
} hook;

typedef struct scope {
  uint64_t keys[LIFETIME_COUNT];
  GHashTable *erased;
  // A handle holds a name, which is its object's address unless scope_trade_names has swapped it.
  // These map swapped objects to their names and back. Null while there is none.
  GHashTable *names, *objects;
  struct scope *outer;
  struct plugin *plugin;
  role role;
  // A frame has an event; a context has a hook.
  phase_event *event;
  hook hook;
  // What the callback is given besides its frame, if that is not the event's input. A failure says
  // where it is in the source.
  NevercHandle given;
  // The observer's moment, or 0.
  NevercWhen when;
  // Waiting in a continuation.
  bool suspended;
  struct local_entry *locals;
  GPtrArray *allocations;
  size_t results_mark;
  callback_timer timer;
} scope;

extern _Thread_local scope *current_scope;

// To call a plugin:
//
//   scope call;
//   if (!scope_open(&call, self, event))
//     return false;
//   NevercStatus status = callback(self->user_data, seal_scope(&call), seal_ir_value(function));
//   ... check and copy the callback's results ...
//   return scope_close(&call, status);
//
// Both report their own failures and halt the task.
bool scope_open(scope *self, const subscription *callee, phase_event *event);
bool scope_close(scope *self, NevercStatus status);
bool scope_call_hook(struct plugin *callee, hook which);
// Calls a function with a context of that hook.
bool scope_call_as_hook(struct plugin *callee, hook which, NevercHook function, void *user_data);

// The subject of the frame's event, or an error saying that this phase has no such thing.
NevercStatus frame_subject(const scope *frame, const subject_type *type, void *subject_out);

// Per-scope state of one domain, zeroed at first use. `finish` runs when the scope closes or is
// renewed, after any open transaction has been rolled back. Its failure is the callback's.
typedef struct scope_local_type {
  size_t size;
  NevercStatus (*finish)(void *state);
} scope_local_type;
void *scope_local(const scope_local_type *type);
// Zeroed memory that lasts until the scope closes, for objects that exist only to have a handle.
void *scope_alloc(size_t size);

// For slots that let the compiler work. It refuses while a transaction is open, and otherwise
// finishes the locals and ends the handles of the EDITION lifetime.
NevercStatus scope_renew(void);

// Handles of the EDITION lifetime to an erased object fail, unless a rollback revives it.
void scope_erase(const void *object);
void scope_revive(const void *object);
static inline bool scope_is_erased(const void *object) {
  return current_scope->erased && g_hash_table_contains(current_scope->erased, object);
}

// Swaps two objects: EDITION handles to each now refer to the other. A second call undoes it.
void scope_trade_names(void *one, void *other);
void *scope_name_of(const void *object);
void *scope_object_of(const void *name);

NevercStatus scope_require_edit(void);
NevercStatus scope_require_registration(void);
// For what a plugin says of itself, which must be known before any task begins.
NevercStatus scope_require_declaration(void);
// Whether the plugin is in a callback on this thread, other than waiting in a continuation.
bool scope_is_calling(const struct plugin *caller);
// Whether the running plugin lets the slots that it calls call it back.
bool scope_allows_reentry(void);
// Whether callbacks have stopped for this task or session.
bool scope_halted(void);
// The name of the phase or hook.
const char *scope_place(const scope *self);
// What frame.when says.
const char *scope_moment(const scope *self);
uint64_t scope_fresh_key(void);

// Lets other threads call serial plugins while this one waits in a continuation.
void scope_suspend(scope *self);
void scope_resume(scope *self);
