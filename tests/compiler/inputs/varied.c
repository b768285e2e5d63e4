// A little of everything that reaches an object file differently.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

struct point {
  double x, y;
  unsigned flags : 3;
};

static _Thread_local int calls;
static atomic_int total;
int table[64];
const char *const names[] = {"zero", "one", __FILE__};

__attribute__((weak, noinline)) int sum(int count, ...) {
  va_list values;
  va_start(values, count);
  int result = 0;
  while (count--)
    result += va_arg(values, int);
  va_end(values);
  return result + calls++;
}

__attribute__((constructor)) static void fill(void) {
  for (int i = 0; i < 64; i++)
    table[i] = i * i;
}

static struct point scale(struct point p, int by) {
  return (struct point){p.x * by, p.y / by, p.flags + 1};
}

int classify(int value) {
  int copy[value + 1];
  copy[value] = table[value & 63];
  __asm__ volatile("nop" : "+r"(value));
  switch (value) {
  case 0: return sum(1, copy[0]);
  case 1: return puts(names[value]);
  case 2: return atomic_fetch_add(&total, 2);
  case 3: return (int)scale((struct point){1, 2, 3}, value).x;
  default: return (int)((__int128)value * INT64_MAX >> 70);
  }
}

int main(int argc, char **argv) {
  return printf("%d %d\n", classify(argc + 2), !argv) < 0;
}
