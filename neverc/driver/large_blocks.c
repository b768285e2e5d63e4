// tcmalloc keeps what is freed, so an array that doubles would leave each old copy in memory. The
// linker sends realloc and free here, and such an array's pages go back to the system.
#include "driver/heap.h"

#include <glib.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LARGE = 2 * HUGE_PAGE };

void *real_realloc(void *block, size_t size) asm("__real_realloc");
void *wrap_realloc(void *block, size_t size) asm("__wrap_realloc");
void real_free(void *block) asm("__real_free");
void wrap_free(void *block) asm("__wrap_free");

static void release_whole_pages(char *start, size_t size) {
  if (__builtin_is_aligned(start, HUGE_PAGE) && size >= HUGE_PAGE)
    madvise(start, __builtin_align_down(size, HUGE_PAGE), MADV_DONTNEED);
}

void *wrap_realloc(void *block, size_t size) {
  size_t old_size = size >= LARGE && block ? malloc_usable_size(block) : size;
  if (size <= old_size)
    return real_realloc(block, size);
  // By this alignment free tells the block from nearly all others, without a lookup.
  void *moved = NULL;
  if (posix_memalign(&moved, HUGE_PAGE, MAX(size, old_size + (old_size / 4))) != 0)
    return real_realloc(block, size);
  for (size_t done = 0; done < old_size; done += HUGE_PAGE) {
    size_t length = MIN(old_size - done, HUGE_PAGE);
    memcpy((char *)moved + done, (char *)block + done, length);
    release_whole_pages((char *)block + done, length);
  }
  real_free(block);
  return moved;
}

void wrap_free(void *block) {
  if (block && __builtin_is_aligned(block, HUGE_PAGE))
    release_whole_pages(block, malloc_usable_size(block));
  real_free(block);
}
