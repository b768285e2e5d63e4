// All that ties a unit's symbols to each other, in one program.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

static volatile int seed = 3;
static int total;
static _Thread_local int per_thread = 5;
int tentative;
__attribute__((aligned(256))) static char aligned_bytes[3] = "ab";
extern int missing(void) __attribute__((weak));

static int tiny(int x) {
  return x * 3 + total;
}
static const char *greeting(void) {
  return "hello";
}
static int next_ticket(void) {
  static int ticket;
  return ++ticket;
}

APART static int shared_static(int x) {
  total += x;
  return tiny(x) + per_thread++ + next_ticket();
}

APART static int renamed(int x) __asm__("name_in_assembly");
static int renamed(int x) {
  return x ^ total;
}

APART __attribute__((aligned(128))) int aligned_function(int x) {
  return renamed(x) + tiny(x);
}
int alias_of_function(int) __attribute__((alias("aligned_function")));
extern int alias_of_variable __attribute__((alias("total")));
APART __attribute__((weak)) int replaceable(void) {
  return seed + next_ticket();
}
__attribute__((used)) static int kept(void) {
  return shared_static(9);
}

static int is_odd(int n);
APART static int is_even(int n) {
  return n ? is_odd(n - 1) + (total & 0x100) : 1;
}
APART static int is_odd(int n) {
  return n ? is_even(n - 1) + (total & 0x200) : 0;
}

static int add(int x) {
  return x + seed;
}
static int negate(int x) {
  return -x;
}
static int (*const operations[])(int) = {add, negate, tiny};
APART int (*operation(int which))(int) {
  return operations[which];
}
APART const char *greeting_again(void) {
  return greeting();
}

APART static int interpret(const char *code) {
  static void *const labels[] = {&&stop, &&increment, &&twice};
  int value = seed;
  goto *labels[*code++ - '0'];
increment:
  value++;
  goto *labels[*code++ - '0'];
twice:
  value *= 2;
  goto *labels[*code++ - '0'];
stop:
  return value;
}

APART static double sum(int count, ...) {
  va_list values;
  va_start(values, count);
  double result = 0.125;
  while (count--)
    result += va_arg(values, int) * 1.75;
  va_end(values);
  return result;
}

APART const char *name_of(int which) {
  switch (which) {
  case 0: return "zero";
  case 1: return "one";
  case 2: return greeting();
  case 3: return "three";
  default: return aligned_bytes;
  }
}

APART int choose(int which) {
  switch (which) {
  case 0: return shared_static(1);
  case 1: return interpret("120");
  case 2: return is_even(seed);
  case 3: return (int)sum(2, seed, 4);
  case 4: return renamed(8);
  default: return replaceable();
  }
}

#define ENTRY(name, value) __attribute__((used, section("entries"))) static const int name = value
ENTRY(zulu, 1);
ENTRY(alpha, 2);
ENTRY(mike, 3);
extern const int __start_entries[], __stop_entries[];
APART __attribute__((section("own_code"))) static int placed(int x) {
  return x + alpha + total;
}

__attribute__((constructor)) static void z_first(void) {
  printf("first %d\n", shared_static(1));
}
__attribute__((constructor)) static void a_second(void) {
  printf("second %d\n", placed(2));
}
__attribute__((constructor(200))) static void m_early(void) {
  puts("early");
}
__attribute__((destructor)) static void z_last(void) {
  printf("last %d\n", total);
}
__attribute__((destructor)) static void a_last_but_one(void) {
  puts("last but one");
}

int main(void) {
  for (int i = 0; i < 6; i++)
    printf("%d %s\n", choose(i), name_of(i));
  for (const int *entry = __start_entries; entry < __stop_entries; entry++)
    printf("entry %d\n", *entry);
  printf("%d %d\n", operation(0) == add, operation(seed - 1)(4));
  printf("%d %d\n", greeting() == greeting_again(), alias_of_function(2));
  printf("%d %d\n", alias_of_variable, missing ? missing() : tentative);
  printf("%d %g\n", interpret("2210"), sum(1, is_odd(seed)));
  printf("%d %d\n", placed(1), per_thread + next_ticket());
  volatile unsigned long code = (unsigned long)aligned_function,
                         data = (unsigned long)aligned_bytes;
  printf("%lu %lu\n", code % 128 / 2, data % 256);
}
