// The compiler's threads entering Python, and Ctrl-C reaching them there.
#include "python/internal.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

// Guarded by the GIL.
static python_entry *active_entries;
static pthread_key_t thread_state_key;
static sem_t interrupt_wanted;
static atomic_bool interrupted;
// How many forks lie between the compiler and this process.
static unsigned fork_depth;

static void note_fork(void) {
  fork_depth++;
}

[[noreturn]] static void end_child(PyObject *exception) {
  Py_XDECREF(sdk_call("_loader", "end_forked_child", "(O)", exception));
  _exit(EXIT_FAILURE);
}

void end_if_forked(PyObject *exception) {
  if (active_entries && active_entries->fork_depth != fork_depth)
    end_child(exception);
}

static void delete_thread_state(void *state) {
  PyEval_RestoreThread(state);
  PyGILState_Release(PyGILState_UNLOCKED);
}

void enter_python(python_entry *self) {
  // An extra PyGILState_Ensure keeps the thread state alive between callbacks. Making a new one for
  // each would cost microseconds.
  if (!PyGILState_GetThisThreadState()) {
    PyGILState_Ensure();
    pthread_setspecific(thread_state_key, PyEval_SaveThread());
  }
  PyGILState_STATE state = PyGILState_Ensure();
  *self = (python_entry){state, (unsigned long)pthread_self(), PyThreadState_Get(), fork_depth,
                         active_entries};
  active_entries = self;
}

void leave_python(python_entry *self) {
  if (self->fork_depth != fork_depth)
    end_child(Py_None);
  python_entry **link = &active_entries;
  while (*link != self)
    link = &(*link)->next;
  *link = self->next;
  // An interrupt that came too late for this callback must not hit an end hook.
  if (interrupted)
    PyThreadState_SetAsyncExc(self->thread, NULL);
  PyGILState_Release(self->state);
}

// One of the threads that have not yet raised their KeyboardInterrupt, or 0. They take turns.
static unsigned long uninterrupted_thread(size_t turn) {
  size_t count = 0;
  for (const python_entry *each = active_entries; each; each = each->next)
    count += each->thread_state->async_exc != NULL;
  size_t index = 0;
  for (const python_entry *each = active_entries; each && count; each = each->next)
    if (each->thread_state->async_exc && index++ == turn % count)
      return each->thread;
  return 0;
}

// Python's own signal handling is off and serves only one thread, so this thread waits for
// Ctrl-C and raises KeyboardInterrupt in every running callback.
static void *await_interrupt([[maybe_unused]] void *unused) {
  while (sem_wait(&interrupt_wanted) != 0)
    continue;
  PyGILState_STATE state = PyGILState_Ensure();
  for (const python_entry *each = active_entries; each; each = each->next)
    PyThreadState_SetAsyncExc(each->thread, PyExc_KeyboardInterrupt);
  if (uninterrupted_thread(0) && prepare_waking())
    for (unsigned long turn = 0, thread; (thread = uninterrupted_thread(turn)); turn++)
      wake_thread(thread);
  PyErr_Clear();
  PyGILState_Release(state);
  return NULL;
}

void wait_outside_python(void (*wait)(void)) {
  PyThreadState *state = PyGILState_Check() ? PyEval_SaveThread() : NULL;
  wait();
  if (state)
    PyEval_RestoreThread(state);
}

void interrupt_python(void) {
  interrupted = true;
  sem_post(&interrupt_wanted);
}

// Call it before Python starts: keys are destroyed in order, and ours needs Python's own.
bool prepare_threads(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_t watcher;
  bool ready = pthread_key_create(&thread_state_key, delete_thread_state) == 0 &&
               pthread_atfork(NULL, NULL, note_fork) == 0 &&
               sem_init(&interrupt_wanted, 0, 0) == 0 &&
               pthread_create(&watcher, &attributes, await_interrupt, NULL) == 0;
  pthread_attr_destroy(&attributes);
  return ready;
}
