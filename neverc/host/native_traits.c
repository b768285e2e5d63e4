#include "host/native_traits.h"

#include "host/caching.h"

#include <string.h>

// The patterns are GLib's.
// clang-format off
static const char *const COMPUTING[] = {
    // What compilers and start-up files add.
    "_ITM_*", "__gmon_start__", "__cxa_*", "__stack_chk_*", "__tls_get_addr", "__errno_location",
    "__assert_fail", "__ctype_*", "__aarch64_*", "__*san_*", "__gxx_personality_v0", "_Unwind_*",
    // Memory.
    "malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "posix_memalign", "free",
    "_Zn*", "_Zd*", "mem*", "__mem*_chk", "bcmp", "bzero",
    // Text and numbers.
    "str*", "stp*", "__str*_chk", "__isoc*_strto*", "ato*", "*sscanf", "*sprintf", "*snprintf",
    "*sprintf_chk", "*snprintf_chk", "isalnum", "isalpha", "isdigit", "islower", "isprint",
    "ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper", "fnmatch", "regcomp",
    "regexec", "regerror", "regfree", "qsort", "qsort_r", "bsearch", "abs", "labs", "llabs",
    "ceil", "floor", "round", "sqrt", "pow", "exp", "log", "log2", "log10", "fmod",
    // Control.
    "abort", "pthread_mutex_*", "pthread_once", "mtx_*", "call_once", NULL};

// A stream other than these two needs a function that is in neither list.
static const char *const PRINTING[] = {
    "stdout", "stderr", "*printf", "*printf_chk", "puts", "fputs", "putchar", "putc", "fputc",
    "fwrite", "fflush", NULL};
// clang-format on

static bool matches_any(const char *const *patterns, const char *name) {
  for (; *patterns; patterns++)
    if (g_pattern_match_simple(*patterns, name))
      return true;
  return false;
}

unsigned traits_of_import(const char *name) {
  if (matches_any(COMPUTING, name))
    return 0;
  return matches_any(PRINTING, name) ? CODE_PRINTS : CODE_USES_UNSEEN_INPUT;
}

unsigned traits_of_constants(const void *bytes, size_t size) {
  return memmem(bytes, size, "IO", sizeof "IO") ? CODE_USES_FILES : 0;
}
