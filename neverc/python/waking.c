// Ending the waits of a callback, such as time.sleep, so that it gets its KeyboardInterrupt.
//
// Seam: a wait ends only for a signal whose Python handler raises, and Python runs those handlers
// only in what it takes for the main thread. So each waiting thread is made that in turn.
#define Py_BUILD_CORE_MODULE
#include "python/internal.h"

#include <internal/pycore_runtime.h>
#include <pthread.h>
#include <signal.h>

// It is ignored by default, so a late one does no harm.
enum { WAKE_SIGNAL = SIGURG, TURN_MICROSECONDS = 5000 };

static PyObject *raise_pending([[maybe_unused]] PyObject *self,
                               [[maybe_unused]] PyObject *arguments) {
  PyThreadState *state = PyThreadState_Get();
  OWNED PyObject *pending = state->async_exc;
  state->async_exc = NULL;
  if (!pending)
    Py_RETURN_NONE;
  PyErr_SetNone(pending);
  return NULL;
}

bool prepare_waking(void) {
  static PyMethodDef definition = {"raise_pending", raise_pending, METH_VARARGS, NULL};
  // Importing can let other threads run, so it comes first.
  OWNED PyObject *signals = PyImport_ImportModule("_signal");
  unsigned long main_thread = _PyRuntime.main_thread;
  _PyRuntime.main_thread = PyThread_get_thread_ident();
  OWNED PyObject *previous = signals ? PyObject_CallMethod(signals, "signal", "iN", WAKE_SIGNAL,
                                                           PyCFunction_New(&definition, NULL))
                                     : NULL;
  _PyRuntime.main_thread = main_thread;
  return previous != NULL;
}

void wake_thread(unsigned long thread) {
  unsigned long main_thread = _PyRuntime.main_thread;
  _PyRuntime.main_thread = thread;
  pthread_kill((pthread_t)thread, WAKE_SIGNAL);
  PyThreadState *state = PyEval_SaveThread();
  usleep(TURN_MICROSECONDS);
  PyEval_RestoreThread(state);
  _PyRuntime.main_thread = main_thread;
}
