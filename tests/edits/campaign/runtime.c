// What the programs and the edits call. Stock Clang builds it, so no optimiser sees inside.
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/resource.h>
#endif

enum { SEED = 5, BUFFER_WORDS = 4, CPU_SECONDS = 2 };

const unsigned rounds = 3;
unsigned counter;
char text[] = "campaign";
_Alignas(64) unsigned spare[BUFFER_WORDS] = {9001, 9002, 9003, 9004};
static unsigned *remembered;

void show(unsigned long long value) {
  printf(" %llu", value);
}

void tick(void) {}

void remember(unsigned *buffer) {
  remembered = buffer;
}

void write_remembered(void) {
  if (remembered)
    remembered[1] = 77;
}

size_t other_strlen(const char *string) {
  return strlen(string) + ++counter;
}

unsigned other_scalar(unsigned x) {
  return ~x - ++counter;
}

unsigned other_buffer(unsigned *buffer, unsigned x) {
  buffer[2] += buffer[0] + ++counter;
  return ~x;
}

#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define EACH_CASE(F) TEN(F, 0) TEN(F, 1) TEN(F, 2) TEN(F, 3)
#define DECLARE(n) __attribute__((weak)) void c##n##_run(unsigned);
#define LIST(n) c##n##_run,

EACH_CASE(DECLARE)

// Each case prints one line from a process of its own, so that a crash hides no other case.
int main(void) {
  void (*const cases[])(unsigned) = {EACH_CASE(LIST)};
  setvbuf(stdout, NULL, _IONBF, 0);
#ifdef __linux__
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
#endif
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (!cases[i])
      continue;
    printf("%zu:", i);
    if (fork() == 0) {
      cases[i](SEED);
      _exit(0);
    }
    int status;
    wait(&status);
    if (status)
      printf(" died with status %d", status);
    printf("\n");
  }
}
