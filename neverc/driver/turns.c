#include "driver/turns.h"

#include "driver/workers.h"

#include <glib.h>

typedef struct call {
  void (*function)(void *data);
  void *data;
  bool is_done;
} call;

typedef struct rota {
  size_t count, max_threads;
  void (*work)(size_t index, void *data);
  void *data;
  GMutex lock;
  GCond changed;
  // For each piece. `turn` is the first that has not ended its turn.
  bool *has_ended;
  size_t turn;
  GQueue calls;
  bool is_finished;
} rota;

static thread_local rota *current;
static thread_local size_t current_index;

void turns_call(void (*function)(void *data), void *data) {
  rota *self = current;
  if (!self) {
    function(data);
    return;
  }
  call wanted = {function, data, false};
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (self->turn < current_index)
    g_cond_wait(&self->changed, &self->lock);
  g_queue_push_tail(&self->calls, &wanted);
  g_cond_broadcast(&self->changed);
  while (!wanted.is_done)
    g_cond_wait(&self->changed, &self->lock);
}

void turns_end(void) {
  rota *self = current;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->has_ended[current_index] = true;
  while (self->turn < self->count && self->has_ended[self->turn])
    self->turn++;
  g_cond_broadcast(&self->changed);
}

static void do_piece(size_t index, void *data) {
  current = data;
  current_index = index;
  current->work(index, current->data);
  turns_end();
}

static void do_all_pieces(void *data) {
  rota *self = data;
  workers_run(self->count, self->max_threads, do_piece, self);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->is_finished = true;
  g_cond_broadcast(&self->changed);
}

static void serve_calls(void *data) {
  rota *self = data;
  g_mutex_lock(&self->lock);
  while (!self->is_finished) {
    call *next = g_queue_pop_head(&self->calls);
    if (!next) {
      g_cond_wait(&self->changed, &self->lock);
      continue;
    }
    g_mutex_unlock(&self->lock);
    next->function(next->data);
    g_mutex_lock(&self->lock);
    next->is_done = true;
    g_cond_broadcast(&self->changed);
  }
  g_mutex_unlock(&self->lock);
}

bool turns_run(size_t count, size_t max_threads, void (*work)(size_t index, void *data),
               void *data) {
  g_autofree bool *has_ended = g_new0(bool, count);
  rota self = {count, max_threads, work, data, .has_ended = has_ended};
  return workers_run_beside(do_all_pieces, serve_calls, &self);
}
