// Preloaded into the compiler, this finds which of its functions run, at almost full speed.
//
// Each function that has not run yet gets an illegal first instruction. The signal handler puts the
// real one back and notes the visit in the file that NEVERC_CENSUS names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Neither x86-64 nor AArch64 has an instruction made of this byte.
enum { ILLEGAL_BYTE = 0x06 };
#ifdef __x86_64__
enum { ILLEGAL_SIZE = 1 };
#else
enum { ILLEGAL_SIZE = 4 };
#endif

// The file holds these, sorted by address.
static struct function {
  char *address;
  uint32_t first_bytes;
  uint32_t ran;
} *functions;
static size_t function_count;

static int compare_address(const void *address, const void *element) {
  const void *other = ((const struct function *)element)->address;
  return (address > other) - (address < other);
}

static void note_visit(int number, siginfo_t *info, void *) {
  struct function *function =
      bsearch(info->si_addr, functions, function_count, sizeof *functions, compare_address);
  if (!function)
    _exit(128 + number);
  memcpy(function->address, &function->first_bytes, ILLEGAL_SIZE);
  __builtin___clear_cache(function->address, function->address + ILLEGAL_SIZE);
  function->ran = 1;
}

// Keeps the compiler's crash handler from replacing note_visit.
int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  typeof(sigaction) *real = (typeof(real))dlsym(RTLD_NEXT, "sigaction");
  bool replaces_ours = number == SIGILL && action && action->sa_sigaction != note_visit;
  return real(number, replaces_ours ? NULL : action, previous);
}

static void map_census(void) {
  const char *path = getenv("NEVERC_CENSUS");
  int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0)
    err(EXIT_FAILURE, "cannot open NEVERC_CENSUS");
  functions = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (functions == MAP_FAILED)
    err(EXIT_FAILURE, "cannot map NEVERC_CENSUS");
  function_count = status.st_size / sizeof *functions;
}

[[gnu::constructor]] static void start_census(void) {
  unsetenv("LD_PRELOAD");
  map_census();
  char *start = functions->address - (uintptr_t)functions->address % getpagesize();
  char *end = functions[function_count - 1].address + ILLEGAL_SIZE;
  if (mprotect(start, end - start, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    err(EXIT_FAILURE, "cannot make the compiler's code writable");
  for (struct function *function = functions; function < functions + function_count; function++)
    if (!function->ran) {
      memcpy(&function->first_bytes, function->address, ILLEGAL_SIZE);
      memset(function->address, ILLEGAL_BYTE, ILLEGAL_SIZE);
    }
  __builtin___clear_cache(start, end);
  sigaction(SIGILL, &(struct sigaction){.sa_sigaction = note_visit, .sa_flags = SA_SIGINFO}, NULL);
}
