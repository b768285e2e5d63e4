// Work on other threads that calls back to the thread that started it. The calls come in an order
// that no timing changes: all those of the first piece, then all those of the second, and so on.
#pragma once

#include <stddef.h>

// As workers_run, but the calling thread only serves the calls. Returns false, with nothing done,
// if no thread can be started.
bool turns_run(size_t count, size_t max_threads, void (*work)(size_t index, void *data),
               void *data);

// For a piece of work. It waits until all earlier pieces have ended their turns. Within such a call
// it calls at once.
void turns_call(void (*function)(void *data), void *data);
// Lets the next piece call, as the end of this one would. A later call has no fixed place.
void turns_end(void);
