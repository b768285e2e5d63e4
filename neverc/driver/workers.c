#include "driver/workers.h"

#include "driver/jobserver.h"
#include "driver/scheduler.h"
#include "driver/termination.h"

#include <pthread.h>
#include <sched.h>

typedef struct errand {
  void (*run)(void *data);
  void *data;
} errand;

typedef struct crew {
  void (*work)(size_t index, void *data);
  void *data;
  size_t count, started;
  size_t max_threads, running;
  GArray *threads;
  errand taking_work;
} crew;

// For all crews, and the jobserver.
static GMutex lock;
static unsigned extra_threads;

unsigned processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static void *thread_main(void *argument) {
  const errand *self = argument;
  g_autofree void *signal_stack = termination_guard_thread();
  self->run(self->data);
  termination_release_thread();
  return NULL;
}

static bool start_thread(pthread_t *thread, errand *work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, JOB_STACK_SIZE);
  bool has_started = pthread_create(thread, &attributes, thread_main, work) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

static void spawn_worker(crew *self) {
  if (self->started == self->count || self->running >= self->max_threads ||
      extra_threads + 1 >= processor_count() || !jobserver_acquire())
    return;
  pthread_t thread;
  if (start_thread(&thread, &self->taking_work)) {
    g_array_append_val(self->threads, thread);
    self->running++;
    extra_threads++;
  } else {
    jobserver_release();
  }
}

// Each thread that takes a piece tries to start another worker, so that jobserver tokens which
// become free later are used too.
static void take_work(void *data) {
  crew *self = data;
  g_mutex_lock(&lock);
  while (self->started < self->count) {
    size_t index = self->started++;
    spawn_worker(self);
    g_mutex_unlock(&lock);
    self->work(index, self->data);
    g_mutex_lock(&lock);
  }
  // It does not matter which thread acquired a token. The last to finish leaves its own to the
  // caller.
  if (--self->running > 0) {
    extra_threads--;
    jobserver_release();
  }
  g_mutex_unlock(&lock);
}

void workers_run(size_t count, size_t max_threads, void (*work)(size_t index, void *data),
                 void *data) {
  g_autoptr(GArray) threads = g_array_new(false, false, sizeof(pthread_t));
  crew self = {work, data, count, .max_threads = max_threads, .running = 1, .threads = threads};
  self.taking_work = (errand){take_work, &self};
  take_work(&self);
  for (size_t i = 0; i < threads->len; i++)
    pthread_join(g_array_index(threads, pthread_t, i), NULL);
}

bool workers_run_beside(void (*elsewhere)(void *data), void (*here)(void *data), void *data) {
  errand work = {elsewhere, data};
  pthread_t thread;
  if (!start_thread(&thread, &work))
    return false;
  here(data);
  pthread_join(thread, NULL);
  return true;
}
