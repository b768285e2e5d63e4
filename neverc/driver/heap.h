// The allocator's settings.
#pragma once

enum { HUGE_PAGE = 2 << 20 };

// Call it before there is a second thread.
void heap_economise(void);
// From now on another thread pre-faults the heap's next pages. In a virtual machine whose host
// reclaims free memory, each fault can take milliseconds.
void heap_start_prefaulting(void);

// Whether the system would refuse to let the heap grow. Safe in a signal handler.
bool heap_is_exhausted(void);
