// Memory for what slots return. It is a per-thread stack that unwinds when the callback returns or
// the plugin releases it, so nothing that must outlive the current slot call belongs here.
#pragma once

#include "host/errors.h"

// Zeroed, and aligned for any type.
void *result_alloc(size_t size);
void *result_copy(const void *data, size_t size);
// A NUL-terminated copy.
const char *result_text(const char *text, size_t length);
const char *result_string(const char *string);
// As result_string, and then frees the original with g_free.
const char *result_take(char *string);
PRINTF(1) const char *result_printf(const char *format, ...);
NevercInteger result_signed(int64_t value);
NevercInteger result_unsigned(uint64_t value);

size_t results_mark(void);
void results_release(size_t mark);

// How a slot's C function sees a NEVERC_LIST, coming or going. Handles are plain pointers in it.
#define RESULT_LIST(item)                                                                          \
  struct {                                                                                         \
    typeof(item) *items;                                                                           \
    size_t count, capacity;                                                                        \
  }

void *result_list_grow(const void *items, size_t count, size_t *capacity, size_t item_size);

#define list_add(list, ...)                                                                        \
  do {                                                                                             \
    if ((list)->count >= (list)->capacity)                                                         \
      (list)->items = (typeof((list)->items))result_list_grow((const void *)(list)->items,         \
                                                              (list)->count, &(list)->capacity,    \
                                                              sizeof(typeof(*(list)->items)));     \
    (list)->items[(list)->count] = (__VA_ARGS__);                                                  \
    (list)->count++;                                                                               \
  } while (0)
