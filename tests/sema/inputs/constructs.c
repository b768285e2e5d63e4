// As many of C's constructs as fit in a few functions, for random edits.
#include <stdarg.h>
#include <stddef.h>

struct record {
  int bits : 3;
  long items[2];
  union {
    float real;
    char *text;
  };
};
typedef int vector __attribute__((vector_size(16)));
enum level { LOW, HIGH };
void release(int *);
struct record make(int);
_Atomic int counter;

int flow(int n, int (*grid)[n], ...) {
  static void *const targets[] = {&&first, &&last};
  typedef int row[n + 1];
  row line;
  __attribute__((cleanup(release))) int guard = sizeof line;
first:
  for (int i = 0; i < n; i++) {
    switch (grid[i][0]) {
    case 1 ... 3: line[i] = ((row *)grid)[0][1]; [[fallthrough]];
    case HIGH + 9: continue;
    default: break;
    }
    do
      n -= ({
        int half = n / 2;
        if (!half)
          break;
        half;
      });
    while (n > 4 && guard);
  }
  __asm__ goto("" : : "r"(n), "i"(2) : : last);
  goto *targets[n & 1];
last:
  return n ?: guard;
}

struct record values(struct record from, vector lanes, _Complex double wave, ...) {
  va_list rest;
  va_start(rest, wave);
  const int fixed = 4;
  struct record to = {.items = {[0 ... 1] = 5}, .bits = va_arg(rest, int), .text = "text"};
  struct record both[] = {from, [1].items[1] = make(fixed).items[0]};
  char name[] = "name";
  va_end(rest);
  to.bits += lanes[1] + __builtin_shufflevector(lanes, lanes, 0, 1, 2, 3)[0];
  to.real =
      __real__ wave * _Generic(wave, int: 1, default: 2.0) + offsetof(struct record, items[1]);
  counter += __atomic_load_n(&to.items[0], __ATOMIC_ACQUIRE) + name[counter];
  to.text = __builtin_expect(!to.text, 0) ? NULL : (char[]){'a', *__func__};
  __builtin_memcpy(&to, &both[1], sizeof(typeof(to)));
  if (__builtin_add_overflow(fixed, to.bits, &to.items[1]))
    return make(__builtin_choose_expr(1, 2, 3));
  return to;
}
