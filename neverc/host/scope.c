#include "host/scope.h"

#include "host/diagnostics.h"
#include "host/loader.h"
#include "host/locals.h"
#include "host/plugin.h"
#include "host/session.h"
#include "host/transaction.h"
#include "slots/base.h"

// Plugins that allow reentry can nest callbacks; real ones stay far below this.
enum { MAX_NESTING = 200 };

_Thread_local scope *current_scope;

// One lock for all serial plugins: with a lock each, two that set off each other could deadlock.
static GRecMutex serial_lock;
static atomic_bool session_halted;

static const struct {
  const char *name;
  size_t offset;
} hooks[] = {
    [HOOK_PROCESS_BEGIN] = {"on_process_begin", offsetof(NevercPluginDescriptor, OnProcessBegin)},
    [HOOK_REGISTER] = {"register", offsetof(NevercPluginDescriptor, Register)},
    [HOOK_SESSION_BEGIN] = {"on_session_begin", offsetof(NevercPluginDescriptor, OnSessionBegin)},
    [HOOK_TASK_BEGIN] = {"on_task_begin", offsetof(NevercPluginDescriptor, OnTaskBegin)},
    [HOOK_TASK_END] = {"on_task_end", offsetof(NevercPluginDescriptor, OnTaskEnd)},
    [HOOK_SESSION_END] = {"on_session_end", offsetof(NevercPluginDescriptor, OnSessionEnd)},
    [HOOK_DESTROY] = {"on_destroy", offsetof(NevercPluginDescriptor, OnDestroy)},
    [HOOK_PROJECT] = {"whole_project", 0},
};

// SplitMix64 over a count that each thread draws from in batches.
uint64_t scope_fresh_key(void) {
  static _Atomic uint64_t batches;
  static _Thread_local uint64_t count;
  if ((uint32_t)count == 0)
    count = ++batches << 32;
  uint64_t key = ++count * 0x9e3779b97f4a7c15U;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9U;
  key = (key ^ (key >> 27)) * 0x94d049bb133111ebU;
  return key ^ (key >> 31);
}

const char *scope_place(const scope *self) {
  return self->event ? phase_infos[self->event->phase].name : hooks[self->hook].name;
}

const char *scope_moment(const scope *self) {
  switch (self->when) {
  case NEVERC_WHEN_BEFORE: return "before";
  case NEVERC_WHEN_AFTER: return "after";
  case NEVERC_WHEN_AFTER_COMMIT: return "after_commit";
  default: return "during";
  }
}

handle_kind scope_classify(scope *object) {
  return object->event ? KIND_FRAME : KIND_CONTEXT;
}

bool scope_halted(void) {
  return (current_task && current_task->halted) || session_halted || session_cancelled();
}

static bool halt(void) {
  if (current_task)
    current_task->halted = current_task->failed = true;
  else
    session_halted = true;
  return false;
}

bool scope_is_calling(const plugin *caller) {
  for (const scope *each = current_scope; each; each = each->outer)
    if (each->plugin == caller && !each->suspended)
      return true;
  return false;
}

bool scope_allows_reentry(void) {
  return current_scope->plugin->descriptor.Reentrancy == NEVERC_REENTRANCY_ALLOWED;
}

static void take_serial_lock(void) {
  g_rec_mutex_lock(&serial_lock);
}

static void lock_plugin(const scope *self) {
  if (self->plugin->descriptor.Concurrency == NEVERC_CONCURRENCY_THREAD_SAFE ||
      g_rec_mutex_trylock(&serial_lock))
    return;
  // This thread may be inside a slot that Python called, while the lock's holder needs Python.
  if (python_bridge)
    python_bridge->wait_outside(take_serial_lock);
  else
    take_serial_lock();
}

static void unlock_plugin(const scope *self) {
  if (self->plugin->descriptor.Concurrency != NEVERC_CONCURRENCY_THREAD_SAFE)
    g_rec_mutex_unlock(&serial_lock);
}

static uint64_t task_key(void) {
  return current_task ? current_task->key : scope_fresh_key();
}

static void enter(scope *self) {
  self->keys[LIFETIME_SESSION] = 0x6e65766572632121U;
  self->keys[LIFETIME_TASK] = task_key();
  self->keys[LIFETIME_CALLBACK] = scope_fresh_key();
  self->keys[LIFETIME_EDITION] = scope_fresh_key();
  self->outer = current_scope;
  self->results_mark = results_mark();
  lock_plugin(self);
  current_scope = self;
  clear_last_error();
  tracing_enter(self);
}

static bool may_enter(const plugin *callee, const char *place) {
  if (scope_is_calling(callee) && callee->descriptor.Reentrancy == NEVERC_REENTRANCY_NONE)
    return report_error("plugin '%s' would be entered again at %s from inside its own callback; "
                        "declare its reentrancy \"allowed\" if it can bear that",
                        callee->descriptor.Id, place);
  size_t depth = 0;
  for (const scope *each = current_scope; each; each = each->outer)
    depth++;
  if (depth >= MAX_NESTING)
    return report_error("plugin callbacks nest more than %d deep at %s", MAX_NESTING, place);
  return true;
}

bool scope_open(scope *self, const subscription *callee, phase_event *event) {
  if (scope_halted() ||
      (current_scope && !may_enter(callee->plugin, phase_infos[event->phase].name)))
    return halt();
  NevercWhen when = callee->role == ROLE_OBSERVER ? event->moment : 0;
  *self = (scope){.plugin = callee->plugin, .role = callee->role, .event = event, .when = when};
  enter(self);
  // Ctrl-C may have come while this thread waited for the lock.
  return !session_cancelled() || scope_close(self, NEVERC_STATUS_CANCELLED);
}

static source_place place_of_work(const scope *self) {
  NevercHandle work = self->given;
  if (NEVERC_IS_NULL(work) && self->event && self->event->handle)
    work = self->event->handle(self->event, false);
  source_place place = {};
  if (!NEVERC_IS_NULL(work) && check_any(work, "work") == OK)
    handle_locate(unseal_any(work), "work", &place);
  return place;
}

static void note_work(const scope *self) {
  if (!current_task || current_task->kind == TASK_LINK)
    return;
  source_place place = place_of_work(self);
  g_autofree char *message =
      place.symbol
          ? g_strdup_printf("it was working on '%s' in '%s'", place.symbol, current_task->name)
          : g_strdup_printf("it was working on '%s'", current_task->name);
  report_diagnostic(SEVERITY_NOTE, self->plugin, 0, message, &place, NULL);
}

static void report_failure(const scope *self, NevercStatus status) {
  // Whatever cancelled the session has said so.
  if (status == NEVERC_STATUS_CANCELLED && session_cancelled())
    return;
  const NevercErrorRecord *error = last_error();
  g_autofree char *unexplained = g_strdup_printf("it returned status %u", status);
  g_autofree char *message =
      g_strdup_printf("plugin failed in %s: %s", scope_place(self),
                      error->Status == status && error->Message ? error->Message : unexplained);
  if (report_plugin_failure(self->plugin, message))
    note_work(self);
}

// Every local finishes, and the first failure is the one that is reported.
static NevercStatus finish_locals(scope *self) {
  NevercStatus first = self->locals ? transactions_abandon() : OK;
  g_autofree char *message = first == OK ? NULL : g_strdup(last_error()->Message);
  while (self->locals) {
    local_entry *entry = self->locals;
    const scope_local_type *type = entry->type;
    NevercStatus status = type->finish ? type->finish(entry->state) : OK;
    if (status != OK && first == OK) {
      first = status;
      message = g_strdup(last_error()->Message);
    }
    local_remove(&self->locals, entry);
  }
  g_clear_pointer(&self->erased, g_hash_table_unref);
  g_clear_pointer(&self->names, g_hash_table_unref);
  g_clear_pointer(&self->objects, g_hash_table_unref);
  return first == OK ? OK : fail(first, "%s", message);
}

bool scope_close(scope *self, NevercStatus status) {
  if (status != OK)
    report_failure(self, status);
  NevercStatus finished = finish_locals(self);
  if (status == OK && finished != OK)
    report_failure(self, finished);
  tracing_leave(self);
  g_clear_pointer(&self->allocations, g_ptr_array_unref);
  results_release(self->results_mark);
  current_scope = self->outer;
  unlock_plugin(self);
  if (status != OK || finished != OK)
    return halt();
  return !self->event || !scope_halted() || halt();
}

bool scope_call_as_hook(plugin *callee, hook which, NevercHook function, void *user_data) {
  scope call = {.plugin = callee, .role = ROLE_HOOK, .hook = which};
  enter(&call);
  return scope_close(&call, function(user_data, seal_scope(&call)));
}

bool scope_call_hook(plugin *callee, hook which) {
  NevercHook function = G_STRUCT_MEMBER(NevercHook, &callee->descriptor, hooks[which].offset);
  return !function || scope_call_as_hook(callee, which, function, callee->descriptor.UserData);
}

NevercStatus scope_renew(void) {
  if (transaction_current())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "a transaction is open; commit it or roll it back first");
  NevercStatus status = finish_locals(current_scope);
  current_scope->keys[LIFETIME_EDITION] = scope_fresh_key();
  return status;
}

void scope_suspend(scope *self) {
  tracing_pause(self);
  self->suspended = true;
  unlock_plugin(self);
}

void scope_resume(scope *self) {
  lock_plugin(self);
  self->suspended = false;
  self->keys[LIFETIME_TASK] = task_key();
  tracing_resume(self);
}

NevercStatus frame_subject(const scope *frame, const subject_type *type, void *subject_out) {
  if (!frame->event || frame->event->type != type || !frame->event->subject)
    return fail(NEVERC_STATUS_INVALID_STATE, "this needs %s, which %s does not have (%s)",
                type->description, scope_place(frame), scope_moment(frame));
  *(void **)subject_out = frame->event->subject;
  return OK;
}

void *scope_local(const scope_local_type *type) {
  return local_state(&current_scope->locals, type, type->size);
}

void *scope_alloc(size_t size) {
  if (!current_scope->allocations)
    current_scope->allocations = g_ptr_array_new_with_free_func(g_free);
  void *memory = g_malloc0(size);
  g_ptr_array_add(current_scope->allocations, memory);
  return memory;
}

void scope_erase(const void *object) {
  if (!current_scope->erased)
    current_scope->erased = g_hash_table_new(NULL, NULL);
  g_hash_table_add(current_scope->erased, (void *)object);
}

void scope_revive(const void *object) {
  if (current_scope->erased)
    g_hash_table_remove(current_scope->erased, object);
}

static void *look_up_or_same(GHashTable *table, const void *key) {
  void *found = g_hash_table_lookup(table, key);
  return found ? found : (void *)key;
}

void *scope_name_of(const void *object) {
  return look_up_or_same(current_scope->names, object);
}

void *scope_object_of(const void *name) {
  return look_up_or_same(current_scope->objects, name);
}

static void give_name(void *object, void *name) {
  g_hash_table_insert(current_scope->names, object, name);
  g_hash_table_insert(current_scope->objects, name, object);
}

void scope_trade_names(void *one, void *other) {
  if (!current_scope->names) {
    current_scope->names = g_hash_table_new(NULL, NULL);
    current_scope->objects = g_hash_table_new(NULL, NULL);
  }
  void *name = scope_name_of(one);
  give_name(one, scope_name_of(other));
  give_name(other, name);
}

NevercStatus scope_require_edit(void) {
  if (current_scope->role != ROLE_OBSERVER)
    return OK;
  return fail(
      NEVERC_STATUS_INVALID_STATE,
      "an observer only reads; to change %s, register a pass, editor, interceptor or provider",
      scope_place(current_scope));
}

NevercStatus scope_require_registration(void) {
  if (!current_scope->event && current_scope->hook == HOOK_REGISTER)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "registration is open only in the register hook, not in %s",
              scope_place(current_scope));
}

NevercStatus scope_require_declaration(void) {
  if (current_scope->hook == HOOK_REGISTER || current_scope->hook == HOOK_SESSION_BEGIN)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "this can be declared in `register` or `on_session_begin`, not in %s",
              scope_place(current_scope));
}

bool session_running_callback(const char **plugin_id, const char **place) {
  const scope *call = current_scope;
  if (!call || call->suspended)
    return false;
  *plugin_id = call->plugin->descriptor.Id;
  *place = scope_place(call);
  return true;
}
