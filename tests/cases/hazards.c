// What an IR transform must step around: assembly with labels and immediates, asm goto, naked
// functions, musttail, setjmp, variable-length arrays, vectors and half-initialised bit-fields.
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
#ifdef __x86_64__
#define JUMP "jmp"
#define RETURN_SEVEN "movl $7, %eax; ret"
#define ADD_IMMEDIATE "addl %1, %0"
#define SET_NINE "movl $9, %0"
#else
#define JUMP "b"
#define RETURN_SEVEN "mov w0, #7; ret"
#define ADD_IMMEDIATE "add %w0, %w0, %1"
#define SET_NINE "mov %w0, #9"
#endif

static int bad;
static void check(const char *what, long got, long want) {
  printf("%s %ld\n", what, got);
  bad |= got != want;
}

__attribute__((naked)) static int seven(void) {
  __asm__(RETURN_SEVEN);
}

OPAQUE static int labelled(int x) {
  __asm__ volatile("defined_once: nop");
  return x > 2 ? x + 1 : x - 1;
}

static int table[4];
OPAQUE static int immediate(int x) {
  if (x & 1)
    __asm__(ADD_IMMEDIATE : "+r"(x) : "i"(sizeof table + 3));
  return x ^ 64;
}

OPAQUE static int leap(int x) {
  int nine = 0;
  if (x > 0)
    __asm__ goto(SET_NINE "\n" JUMP " %l[away]" : "=r"(nine) : : : away);
  return x - 1;
away:
  return x + nine;
}

OPAQUE static long count_down(long left, long sum) {
  if (left == 0)
    return sum;
  __attribute__((musttail)) return count_down(left - 1, sum + (left & 3));
}

static jmp_buf landing;
OPAQUE static void throw_back(int value) {
  longjmp(landing, value);
}
OPAQUE static int retry(int base) {
  int fixed = base * 3 + 1;
  volatile int tries = 0;
  if (setjmp(landing) < 3)
    throw_back(++tries);
  return fixed + tries;
}

OPAQUE static long varying(int size) {
  long sum = 0;
  for (int round = 0; round < 200000; round++) {
    char bytes[size + (round & 7)];
    memset(bytes, round & 1, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
    sum += bytes[size - 1];
  }
  return sum;
}

typedef short lanes __attribute__((vector_size(16)));
OPAQUE static int mix(lanes a, lanes b) {
  lanes c = (((a + b) ^ (a - b)) * a) | ((a > b) & b);
  return c[0] + c[3] + c[7];
}

OPAQUE static int fields(int x) {
  struct {
    unsigned low : 3, unset : 20, high : 9;
  } bits;
  bits.low = x;
  bits.high = x + 100;
  return bits.low + bits.high;
}

int main(void) {
  volatile int five = 5;
  check("naked", seven(), 7);
  check("label", labelled(five), 6);
  check("immediate", immediate(five), 88);
  check("asm goto", leap(five) + leap(-five), 8);
  check("musttail", count_down(five * 1000000L, 0), 7500000);
  check("setjmp", retry(five), 19);
  check("vla", varying(five * 200), 100000);
  check("vector", mix((lanes){five, 1, 2, 300, 4, 5, 6, -7}, (lanes){2, 2, 2, 200, 2, 2, 2, 2}),
        -11126);
  check("fields", fields(five), 110);
  return bad;
}
