// The driver's own messages.
#pragma once

#include <stdbool.h>

// Prints "neverc: error: ..." on a file descriptor. Returns false, for the caller to pass on.
[[gnu::format(printf, 2, 3)]] bool print_error(int console, const char *format, ...);
