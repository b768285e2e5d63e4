// The plugins' part of the ThinLTO cache's key.
#pragma once

#include "host/task.h"

// Code generation is starting: the key takes no more additions.
void lto_cache_freeze(void);

// A module's task has ended on this thread. A hit would not repeat its diagnostics.
void lto_cache_note_task(const task *ended);
