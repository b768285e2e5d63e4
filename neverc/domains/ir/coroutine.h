// A call that can pause on a stack of its own. An interceptor must wrap the work that it proceeds
// to, but LLVM only reports that a pass begins and, in another call, that it has ended.
//
// Coroutines of one thread must finish in the reverse order of their starts, so that everything
// around them sees ordinary nested calls.
#pragma once

typedef struct coroutine coroutine;

// Runs `body` until it pauses or returns. It needs a task.
coroutine *coroutine_start(void (*body)(void *data), void *data);
// Pauses the coroutine that coroutine_start is running. Once at most.
void coroutine_pause(void);
// Lets it run to its end, if it has paused, and releases it.
void coroutine_finish(coroutine *self);
