// A task is one unit of work on one thread: a compile, an assembly, an LTO module, a link, or the
// check of a whole project. The last has no begin or end hooks.
#pragma once

#include "engine/diagnostic.h"

#include <glib.h>

typedef enum task_kind {
  TASK_TRANSLATION_UNIT,
  TASK_ASSEMBLY,
  TASK_LTO,
  TASK_LINK,
  TASK_PROJECT
} task_kind;

// The target. The strings belong to whoever begins the task; null stands for unknown.
typedef struct target_spec {
  const char *triple, *cpu;
  // Null-terminated.
  const char *const *features;
} target_spec;

typedef struct task {
  // Set by whoever begins the task, before or after task_begin.
  task_kind kind;
  const char *name;
  // The source files of a module that full LTO has merged, or null.
  const GPtrArray *merged_sources;
  target_spec target;
  diagnostic_sink sink;
  void *sink_data;

  // An error was reported: the task must give no output.
  bool failed;
  // A callback failed: no more are called, apart from end hooks.
  bool halted;

  struct task *outer;
  uint64_t id, key;
  size_t diagnostic_count;
  size_t plugins_begun;
  void **plugin_states;
  struct local_entry *locals;
  GSList *left_out;
} task;

extern _Thread_local task *current_task;

// Makes `self` the thread's current task, inside any that already is, and runs the begin hooks.
// Call task_end whatever it returns. Both return false once the task has failed.
bool task_begin(task *self);
bool task_end(task *self);
// Whether any plugin can be called between the start of a compile and the end of its task, and so
// could ask for the syntax tree.
bool task_may_need_ast(void);

struct subscription;
// Keeps a subscription from being called in the rest of the current task.
void task_leave_out(const struct subscription *which);
static inline bool task_leaves_out(const struct subscription *which) {
  return current_task && current_task->left_out && g_slist_find(current_task->left_out, which);
}

// Per-task state of one domain: zeroed at first use, and released after the end hooks.
typedef struct task_local_type {
  size_t size;
  void (*release)(void *state);
} task_local_type;
void *task_local(const task_local_type *type);

// Invalidates the task's handles, for when the objects behind them are about to go away.
void task_expire_handles(void);

const char *task_kind_name(task_kind kind);
