#include "host/task.h"

#include "host/abandonment.h"
#include "host/locals.h"
#include "host/plugin.h"
#include "host/scope.h"

#include <stdatomic.h>

_Thread_local task *current_task;

const char *task_kind_name(task_kind kind) {
  static const char *const names[] = {"translation_unit", "assembly", "lto", "link", "project"};
  return names[kind];
}

bool task_begin(task *self) {
  static _Atomic uint64_t last_id;
  self->outer = current_task;
  self->id = ++last_id;
  self->key = scope_fresh_key();
  self->plugin_states = g_new0(void *, plugin_count());
  self->plugins_begun = 0;
  current_task = self;
  abandonment_track(self);
  while (self->kind != TASK_PROJECT && self->plugins_begun < plugin_count() && !scope_halted() &&
         scope_call_hook(plugin_at(self->plugins_begun), HOOK_TASK_BEGIN))
    self->plugins_begun++;
  self->failed |= scope_halted();
  return !self->failed;
}

bool task_end(task *self) {
  while (self->plugins_begun)
    scope_call_hook(plugin_at(--self->plugins_begun), HOOK_TASK_END);
  abandonment_forget(self);
  while (self->locals) {
    local_entry *entry = self->locals;
    const task_local_type *type = entry->type;
    if (type->release)
      type->release(entry->state);
    local_remove(&self->locals, entry);
  }
  g_clear_pointer((void **)&self->plugin_states, g_free);
  g_clear_slist(&self->left_out, NULL);
  self->failed |= scope_halted();
  current_task = self->outer;
  return !self->failed;
}

void task_leave_out(const struct subscription *which) {
  current_task->left_out = g_slist_prepend(current_task->left_out, (void *)which);
}

void *task_local(const task_local_type *type) {
  return local_state(&current_task->locals, type, type->size);
}

void task_expire_handles(void) {
  current_task->key = scope_fresh_key();
}

bool task_may_need_ast(void) {
  // Bitcode for a link in which a plugin edits takes notes from the tree.
  for (size_t i = 0; i < plugin_count(); i++)
    if (plugin_at(i)->descriptor.OnTaskEnd || plugin_edits_in_lto(plugin_at(i)))
      return true;
  EACH_PHASE (phase)
    if (phase_active(phase) && !phase_is_in(phase, GROUP_LINK))
      return true;
  return false;
}
