// The heap lies on huge pages. The kernel may refuse any of this advice, which costs only time.
#include "driver/heap.h"

#include "engine/heap.h"

#include <gperftools/malloc_extension_c.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { RESERVATION = 16 * HUGE_PAGE, AHEAD = 2 * HUGE_PAGE };

// What is reserved, and not yet given to the allocator.
static char *_Atomic unused;
static char *unused_end;
// The allocator's first request is for its own tables.
static char *tables;
static sem_t grown;
static atomic_bool is_prefaulting;

static bool reserve(size_t size) {
  char *memory = engine_system_memory(size, &size, HUGE_PAGE);
  if (!memory)
    return false;
  madvise(memory, size, MADV_HUGEPAGE);
  if (memory != unused_end)
    unused = memory;
  unused_end = memory + size;
  return true;
}

void *heap_grow(size_t size, size_t *given) {
  if (size > PTRDIFF_MAX)
    return NULL;
  size = __builtin_align_up(size, HUGE_PAGE);
  if (size + AHEAD > (size_t)(unused_end - unused) && !reserve(MAX(size + AHEAD, RESERVATION)))
    return NULL;
  char *memory = unused;
  unused = memory + size;
  if (!tables)
    tables = memory;
  if (is_prefaulting)
    sem_post(&grown);
  *given = size;
  return memory;
}

bool heap_is_exhausted(void) {
  void *memory =
      mmap(NULL, RESERVATION + AHEAD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED || munmap(memory, RESERVATION + AHEAD) != 0;
}

static void *prefault([[maybe_unused]] void *nothing) {
  while (sem_wait(&grown) == 0)
    madvise(unused, AHEAD, MADV_POPULATE_WRITE);
  return NULL;
}

void heap_start_prefaulting(void) {
  if (is_prefaulting)
    return;
  sem_init(&grown, 0, 0);
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  is_prefaulting = pthread_create(&thread, &attributes, prefault, NULL) == 0;
  pthread_attr_destroy(&attributes);
}

// The allocator clears 2 MB of its tables, and uses little of that. A page of zeros reads the same
// once it is given back.
[[maybe_unused]] static void release_unused_tables(void) {
  enum { PAGE = 4096, TOUCHED = 2 * HUGE_PAGE };
  madvise(tables, TOUCHED, MADV_NOHUGEPAGE);
  const char *end = tables + TOUCHED;
  for (char *page = tables; page < end; page += PAGE) {
    char *run = page;
    while (page < end && !*page && memcmp(page, page + 1, PAGE - 1) == 0)
      page += PAGE;
    if (page - run >= HUGE_PAGE / 8)
      madvise(run, page - run, MADV_DONTNEED);
  }
}

void heap_economise(void) {
#ifndef NEVERC_SANITIZED
  // With larger caches of freed objects, a large compile's peak memory would pass Clang's.
  MallocExtension_SetNumericProperty("tcmalloc.max_total_thread_cache_bytes", 2 << 20);
  release_unused_tables();
#endif
}
