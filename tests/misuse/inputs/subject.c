// What the misuse fuzzer compiles: many constructs in few lines, and no system header.
#include "subject.h"

#if __has_include("absent.h") || __has_builtin(__builtin_trap)
#undef FIRST
#endif
#pragma pack(4)

static volatile int opaque = 3;
_Thread_local int released;
int (*volatile indirect)(const char *) = puts;
_Static_assert(sizeof(struct pair) > 8, "pair");

#ifdef RegisterVirtualFile
#include "fuzzed"
#endif
#ifdef RegisterPragma
#pragma fuzzed 1
#endif
#ifdef RegisterAttribute
[[fuzzed(1)]] int marked;
#endif
#ifdef RegisterDirective
__asm__(".fuzzed 1");
#endif

__attribute__((noinline)) static int swapping(int count) {
  int left = 1, right = 2;
  for (int i = 0; i < count; i++) {
    left = TWICE(right);
    right = left + (i & opaque);
  }
#if defined RegisterMacro || defined RegisterKeyword
  fuzzed(left);
#endif
  return left * right;
}

static void release(const int *value) {
  released += *value;
}

double mixing(int key, struct pair given) {
  // Forward only: LLVM's loop deletion crashes on some loops that a computed goto closes.
  static const void *const steps[] = {&&skip, &&stop};
  __attribute__((cleanup(release))) int held = key;
  lanes values = {key, 2, 3, 4};
  switch (key--) {
  case RED: values *= values; [[fallthrough]];
  case 1: given.flag = indirect("one"); break;
  case 2: goto *steps[opaque & 1];
  case GREEN: __asm__ goto("" : : "r"(key) : : stop);
  default: given.real = key > 5 && opaque ? -1 : _Generic(key, int: 2.5F);
  }
skip:
  given.flag++;
stop:
  return values[opaque] * 0.5 + given.real + given.flag;
}

int main(void) {
  char bytes[opaque];
  memset(bytes, 1, sizeof bytes);
  return printf("%d %g\n", swapping(bytes[1]), mixing(1, (struct pair){.second[1] = 2})) < 0;
}
