#include "host/abandonment.h"

#include "host/plugin.h"
#include "host/scope.h"
#include "host/session.h"

#include <stdatomic.h>
#include <unistd.h>

static GMutex lock;
static GCond task_ended;
// The tasks of all threads, oldest first, and the thread of each.
static GQueue open_tasks;
static GHashTable *threads;

void abandonment_track(task *begun) {
  [[maybe_unused]] g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  threads = threads ?: g_hash_table_new(NULL, NULL);
  g_hash_table_insert(threads, begun, g_thread_self());
  g_queue_push_tail(&open_tasks, begun);
}

void abandonment_forget(task *ended) {
  [[maybe_unused]] g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  g_hash_table_remove(threads, ended);
  g_queue_remove(&open_tasks, ended);
  g_cond_broadcast(&task_ended);
}

// Unlike task_end, this frees nothing. It expires the handles first, since LLVM's objects may be
// half changed.
static void abandon_task(task *self) {
  current_task = self;
  self->failed = true;
  self->sink = NULL;
  task_expire_handles();
  while (self->plugins_begun)
    scope_call_hook(plugin_at(--self->plugins_begun), HOOK_TASK_END);
  abandonment_forget(self);
  current_task = self->outer;
}

static bool is_inside_callback(void) {
  for (size_t i = 0; i < plugin_count(); i++)
    if (scope_is_calling(plugin_at(i)))
      return true;
  return false;
}

// A link's thread is blocked waiting for its LTO workers, so its tasks will never end. The tasks of
// other threads do. Waits for those, and returns the newest blocked task, or null if none is open.
static task *wait_for_blocked_task(void) {
  [[maybe_unused]] g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  for (task *newest; (newest = g_queue_peek_tail(&open_tasks)); g_cond_wait(&task_ended, &lock)) {
    const task *oldest = g_queue_peek_head(&open_tasks);
    if (oldest->kind == TASK_LINK &&
        g_hash_table_lookup(threads, newest) == g_hash_table_lookup(threads, oldest))
      return newest;
  }
  return NULL;
}

// Clang builds a module on a thread of its own, which has no task. The task that waits for it
// cannot be ended from here.
static bool is_module_build_thread(void) {
  [[maybe_unused]] g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  const task *oldest = g_queue_peek_head(&open_tasks);
  return !current_task && oldest && oldest->kind != TASK_LINK;
}

void abandon_session(void) {
  static atomic_bool claimed;
  if (!session_has_plugins() || is_inside_callback() || is_module_build_thread())
    return;
  session_cancel();
  while (current_task)
    abandon_task(current_task);
  // The first thread to come here ends the process.
  while (atomic_exchange(&claimed, true))
    pause();
  for (task *blocked; (blocked = wait_for_blocked_task());)
    abandon_task(blocked);
  session_end();
}
