// Huge pages for the program's own variables and code, which spare a small compile most of its page
// faults. The kernel may refuse, which costs only time.
#include "driver/heap.h"

#include <linux/mman.h>
#include <stdint.h>
#include <sys/mman.h>

// The linker puts the libraries' zeroed variables after this one.
alignas(HUGE_PAGE) static char zeroed_start;
extern char zeroed_end[] asm("_end");
// Where BOLT has gathered the code that runs. Null in the default build.
[[gnu::weak]] extern char hot_start[] asm("__hot_start"), hot_end[] asm("__hot_end");

static void advise(void) {
  madvise(&zeroed_start, (uintptr_t)zeroed_end - (uintptr_t)&zeroed_start, MADV_HUGEPAGE);
  // This gathers the pages of the file itself, so the first run does the work for all others.
  if (hot_start)
    madvise(hot_start, __builtin_align_up((size_t)(hot_end - hot_start), HUGE_PAGE), MADV_COLLAPSE);
}

// It has to run before the libraries' constructors touch their variables.
[[gnu::used, gnu::section(".preinit_array")]] static void (*const ADVISE)(void) = advise;
