#include "host/results.h"

#include <glib.h>
#include <stdalign.h>

enum { CHUNK_SIZE = 64 * 1024, ALIGNMENT = alignof(max_align_t) };

// Marks count bytes across all chunks.
typedef struct chunk {
  struct chunk *previous;
  size_t start, end;
  alignas(max_align_t) char bytes[];
} chunk;

static _Thread_local chunk *top;
static _Thread_local size_t used;

static void pop_chunk(void) {
  chunk *previous = top->previous;
  g_free(top);
  top = previous;
}

static void free_chunks([[maybe_unused]] void *unused) {
  while (top)
    pop_chunk();
}

static GPrivate thread_cleanup = G_PRIVATE_INIT(free_chunks);

static void *reserve(size_t size) {
  used = (used + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (!top || used + size > top->end) {
    size_t capacity = MAX(size, CHUNK_SIZE);
    chunk *next = g_malloc(sizeof *next + capacity);
    *next = (chunk){top, used, used + capacity};
    if (!top)
      g_private_set(&thread_cleanup, next);
    top = next;
  }
  void *memory = top->bytes + (used - top->start);
  used += size;
  return memory;
}

size_t results_mark(void) {
  return used;
}

void results_release(size_t mark) {
  while (top && top->previous && top->start >= mark)
    pop_chunk();
  used = mark;
}

void *result_alloc(size_t size) {
  return memset(reserve(size), 0, size);
}

void *result_copy(const void *data, size_t size) {
  return size ? memcpy(reserve(size), data, size) : reserve(0);
}

const char *result_text(const char *text, size_t length) {
  char *copy = reserve(length + 1);
  if (length)
    memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

const char *result_string(const char *string) {
  return string ? result_text(string, strlen(string)) : NULL;
}

const char *result_take(char *string) {
  g_autofree char *owned = string;
  return result_string(owned);
}

const char *result_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return result_string(text);
}

NevercInteger result_signed(int64_t value) {
  return (NevercInteger){result_copy(&value, sizeof value), 1};
}

NevercInteger result_unsigned(uint64_t value) {
  uint64_t words[] = {value, 0};
  return (NevercInteger){result_copy(words, sizeof words), value > INT64_MAX ? 2 : 1};
}

void *result_list_grow(const void *items, size_t count, size_t *capacity, size_t item_size) {
  *capacity = MAX(16, 2 * count);
  void *larger = reserve(*capacity * item_size);
  return count ? memcpy(larger, items, count * item_size) : larger;
}
