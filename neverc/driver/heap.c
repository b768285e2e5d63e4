// Most page faults of a small compile are the heap's, so the heap starts on huge pages.
#include <mimalloc.h>
#include <sys/mman.h>

// Such pages are never given back, so more of them would take a large compile's peak past Clang's.
enum { HUGE_PART = 96 << 20, SEGMENT = 32 << 20 };

static void reserve_heap(void) {
  // What is freed beyond that part goes back at once, for the same reason.
  mi_option_set(mi_option_segment_decommit_delay, 0);
  void *start = mmap(nullptr, HUGE_PART + SEGMENT, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return;
  // mimalloc wants its memory aligned to its segments. Marked as large, it is kept from threads
  // that allocate little, where each huge page would be mostly waste.
  char *aligned = __builtin_align_up(start, SEGMENT);
  if (madvise(aligned, HUGE_PART, MADV_HUGEPAGE) == 0)
    mi_manage_os_memory(aligned, HUGE_PART, /*is_committed=*/true, /*is_large=*/true,
                        /*is_zero=*/true, /*numa_node=*/-1);
}

// It has to run before the first allocation, which the libraries' constructors make.
[[gnu::used, gnu::section(".preinit_array")]] static void (*const RESERVE)(void) = reserve_heap;
