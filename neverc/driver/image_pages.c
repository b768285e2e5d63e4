// Huge pages for the program's own variables, code and constants, which spare a small compile most
// of its page faults. The kernel may refuse, which costs only time.
#include "driver/heap.h"

#include <linux/mman.h>
#include <sys/mman.h>

// See image_pages.ld.
extern char constants_start[], constants_end[], zeroed_start[], zeroed_end[];
// Where BOLT has gathered the code that runs. Null in the default build.
[[gnu::weak]] extern char hot_start[] asm("__hot_start"), hot_end[] asm("__hot_end");

static void advise_pages(char *start, const char *end, int advice) {
  start = __builtin_align_down(start, HUGE_PAGE);
  madvise(start, __builtin_align_down(end, HUGE_PAGE) - start, advice);
}

static void advise(void) {
  madvise(zeroed_start, zeroed_end - zeroed_start, MADV_HUGEPAGE);
  // The default build's code is too scattered: mapping all of it would take more memory than Clang.
  if (!hot_start)
    return;
  // This collapses the page cache of the executable, so later runs find the huge pages ready.
  advise_pages(hot_start, __builtin_align_up((char *)hot_end, HUGE_PAGE), MADV_COLLAPSE);
  advise_pages(constants_start, constants_end, MADV_COLLAPSE);
  // A third of the constants belong to other targets. The rest are mapped again as they are read.
  advise_pages(constants_start, constants_end, MADV_DONTNEED);
}

// It has to run before the libraries' constructors touch their variables.
[[gnu::used, gnu::section(".preinit_array")]] static void (*const ADVISE)(void) = advise;
