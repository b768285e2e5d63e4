// A little of all that back ends treat specially: tables, literals, conditions, wide values, calls.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))

struct pair {
  float real;
  int whole;
};
struct large {
  int words[20];
};

unsigned state = 7;
static const char *const names[] = {"zero", "one", "two"};

KEEP static unsigned step(unsigned x) {
  return state = state * 1664525u + x + 1013904223u;
}

KEEP static unsigned choose(unsigned which, unsigned x) {
  switch (which % 9) {
  case 0: return step(x) + 3;
  case 1: return x * 0x12345679;
  case 2: return step(step(x));
  case 3: return x / (which | 1);
  case 4: return strlen(names[x % 3]);
  case 5: return x ^ state;
  case 6: return step(x >> 3) - 0x76543210;
  case 7: return x ? x - 1 : which;
  default: return ~x;
  }
}

KEEP static int clamp(int x, int low, int high) {
  return x < low ? low + 1 : x > high ? high - x : x * 2;
}

KEEP static long long widen(int a, long long b, int c, long long d, int e) {
  return (b << (a & 31)) + d * c - e;
}

KEEP static double blend(float a, double b, float c, int d, struct pair e) {
  return a * 0.37 + b / 3.25 - c + d * e.real + e.whole;
}

KEEP static int total(int first, struct large all, int last) {
  for (int i = 0; i < 20; i++)
    first += all.words[i] * last;
  return first;
}

KEEP static unsigned sum(int count, ...) {
  va_list list;
  va_start(list, count);
  unsigned result = 0;
  while (count--)
    result += va_arg(list, unsigned);
  va_end(list);
  return result;
}

KEEP static char *fill(char *text, int count) {
  for (int i = 0; i < count; i++)
    text[i] = 'a' + step(i) % 26;
  return text;
}

int main(int count, char **) {
  unsigned hash = count;
  struct large all;
  for (int i = 0; i < 40; i++) {
    char text[i % 5 + 2];
    all.words[i % 20] = hash & 0xff;
    hash = hash * 31 + choose(i, hash) + clamp(hash % 200 - 100, -i, i + 5);
    hash += widen(i, hash & 0xffff, i - 7, hash, count + i) >> 9;
    hash += (int)blend(i, hash % 1000, count + i, i % 7, (struct pair){i * 0.5f, i});
    hash += sum(5, hash, i, 3, 4, state) + fill(text, sizeof text)[1];
  }
  printf("%u %d\n", hash, total(count, all, hash & 7));
}
