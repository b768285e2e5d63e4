// Doing numbered pieces of work on as many threads as the processors and the jobserver allow.
#pragma once

#include <stddef.h>

unsigned processor_count(void);

// Calls `work` for each index below `count`, starting them in order, and returns once all are done.
// The calling thread is one of at most `max_threads`. `work` may call this too.
void workers_run(size_t count, size_t max_threads, void (*work)(size_t index, void *data),
                 void *data);

// Calls `elsewhere` on a new thread and `here` on this one. They must mostly wait for each other,
// since they count as one. Returns false, with neither called, if the thread cannot be started.
bool workers_run_beside(void (*elsewhere)(void *data), void (*here)(void *data), void *data);
