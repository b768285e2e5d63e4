// Running the end hooks after a fatal error in LLVM, which never returns to its caller.
#pragma once

#include "host/task.h"

// For task_begin, before the begin hooks, and for task_end, after the end hooks.
void abandonment_track(task *begun);
void abandonment_forget(task *ended);

// Cancels the session, lets other threads finish their tasks, and runs every end hook that is owed.
// It runs none if this thread is inside a callback, since that plugin's state is half changed.
void abandon_session(void);
