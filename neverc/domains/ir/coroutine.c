#include "domains/ir/coroutine.h"

#include "host/task.h"

#include <errno.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

// As much as a main thread usually has. Only the pages that are used cost anything.
enum { STACK_SIZE = 8 << 20 };

struct coroutine {
  ucontext_t own, caller;
  void (*body)(void *data);
  void *data;
  bool paused;
  void *stack;
  coroutine *next_spare;
};

static thread_local coroutine *starting;

static void release_spares(void *state) {
  for (coroutine *spare = *(coroutine **)state, *next; spare; spare = next) {
    next = spare->next_spare;
    munmap(spare->stack, STACK_SIZE);
    g_free(spare);
  }
}

static const task_local_type spares_type = {sizeof(coroutine *), release_spares};

static coroutine *obtain(void) {
  coroutine **spares = (coroutine **)task_local(&spares_type);
  coroutine *self = *spares;
  if (self) {
    *spares = self->next_spare;
    return self;
  }
  self = g_new0(coroutine, 1);
  self->stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (self->stack == MAP_FAILED || mprotect(self->stack, getpagesize(), PROT_NONE) != 0)
    g_error("cannot allocate a stack: %s", g_strerror(errno));
  return self;
}

static void enter(void) {
  starting->body(starting->data);
}

coroutine *coroutine_start(void (*body)(void *data), void *data) {
  coroutine *self = obtain();
  self->body = body;
  self->data = data;
  self->paused = false;
  getcontext(&self->own);
  self->own.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = STACK_SIZE};
  self->own.uc_link = &self->caller;
  makecontext(&self->own, enter, 0);
  starting = self;
  swapcontext(&self->caller, &self->own);
  return self;
}

void coroutine_pause(void) {
  starting->paused = true;
  swapcontext(&starting->own, &starting->caller);
}

void coroutine_finish(coroutine *self) {
  if (self->paused)
    swapcontext(&self->caller, &self->own);
  coroutine **spares = (coroutine **)task_local(&spares_type);
  self->next_spare = *spares;
  *spares = self;
}
