// The allocator's settings.
#pragma once

enum { HUGE_PAGE = 2 << 20 };

void heap_limit_caches(void);
// From now on another thread has the kernel clear the heap's next pages before they are needed. In
// a virtual machine whose host takes free memory back, each can take milliseconds.
void heap_prepare_ahead(void);
