#include "host/native_traits.h"

#include <glib.h>
#include <string.h>

// They compute, or write to the standard streams, which caches replay. The patterns are GLib's.
static const char *const REPEATABLE[] = {
    // What compilers and start-up files add.
    "_ITM_*", "__gmon_start__", "__cxa_*", "__stack_chk_*", "__tls_get_addr", "__errno_location",
    "__assert_fail", "__ctype_*", "__aarch64_*", "__*san_*", "__gxx_personality_v0", "_Unwind_*",
    // Memory.
    "malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "posix_memalign", "free",
    "_Zn*", "_Zd*", "mem*", "__mem*_chk", "bcmp", "bzero",
    // Text and numbers.
    "str*", "stp*", "__str*_chk", "__isoc*_strto*", "ato*", "sscanf", "__isoc*_sscanf", "isalnum",
    "isalpha", "isdigit", "islower", "isprint", "ispunct", "isspace", "isupper", "isxdigit",
    "tolower", "toupper", "fnmatch", "reg*", "qsort", "qsort_r", "bsearch", "abs", "labs", "llabs",
    "ceil", "floor", "round", "sqrt", "pow", "exp", "log", "log2", "log10", "fmod",
    // The standard streams. Any other needs a function that is not listed.
    "stdout", "stderr", "*printf", "*printf_chk", "puts", "fputs", "putchar", "putc", "fputc",
    "fwrite", "fflush",
    // Control.
    "abort", "pthread_mutex_*", "pthread_once", "mtx_*", "call_once"};

bool import_is_repeatable(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(REPEATABLE); i++)
    if (g_pattern_match_simple(REPEATABLE[i], name))
      return true;
  return false;
}

bool constants_name_io_table(const void *bytes, size_t size) {
  return memmem(bytes, size, "IO", sizeof "IO") != NULL;
}
