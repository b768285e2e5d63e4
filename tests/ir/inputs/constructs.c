// One of each construct that makes IR hard to edit. It prints the same however it is compiled.
#include <stdio.h>
#include <string.h>

typedef int lanes __attribute__((vector_size(16)));
struct pair {
  long first, second[3];
};

static volatile int opaque = 3;
static int released;
int (*volatile indirect)(const char *) = puts;

__attribute__((noinline)) static int swapping(int count) {
  int left = 1, right = 2;
  for (int i = 0; i < count; i++) {
    int old = left;
    left = right;
    right = old + (i & 1);
  }
  return left * 100 + right;
}

__attribute__((noinline)) static int choosing(int key) {
  int result = key;
  switch (key) {
  case 0:
  case 4:
  case 9: break;
  case 1: result = opaque * 5; break;
  case 2: result = opaque + 7; [[fallthrough]];
  case 7: result ^= opaque; break;
  default: result = key > 5 && opaque ? -1 : -2;
  }
  return result;
}

__attribute__((noinline)) static int interpreting(const char *program) {
  static const void *const steps[] = {&&add, &&twice, &&stop};
  int total = 0;
  goto *steps[*program++ - '0'];
add:
  total += opaque;
  goto *steps[*program++ - '0'];
twice:
  total *= 2;
  goto *steps[*program++ - '0'];
stop:
  return total;
}

__attribute__((noinline)) static int assembling(int value) {
  int copy;
  __asm__ goto("" : "=r"(copy) : "0"(value) : : elsewhere);
  return copy + 1;
elsewhere:
  return copy + 2;
}

static void release(const int *value) {
  released += *value;
}

__attribute__((noinline)) static int unwinding(int value) {
  __attribute__((cleanup(release))) int held = value;
  int result = value > 2 ? indirect("unwinding") > 0 : 5;
  return result + held;
}

__attribute__((noinline)) static long growing(int count) {
  long total = 0;
  for (int round = 1; round <= count; round++) {
    char bytes[round * opaque];
    struct pair fixed = {round, {opaque}};
    memset(bytes, round, sizeof bytes);
    total += bytes[opaque - 1] + fixed.second[opaque - 3] + fixed.first;
  }
  return total;
}

__attribute__((noinline)) static double mixing(int seed) {
  lanes values = {seed, 2, 3, 4};
  __int128 wide = (__int128)seed << 70;
  if (opaque > 1)
    values = values * values + 1;
  return values[0] + values[3] * 0.5 + (double)(long)(wide >> 68);
}

__attribute__((pure)) int promising(int value) {
  return value + opaque;
}

static int (*const table[])(int) = {swapping, choosing, assembling, unwinding, promising};

int main(void) {
  for (int i = 0; i < 50; i++)
    printf("%d ", table[i % 5](i / 5));
  printf("%d %ld %g %d\n", interpreting("01012"), growing(50), mixing(opaque), released);
  return 0;
}
