// Holding a thread's messages back, so that they can be printed in a fixed order.
#pragma once

#include <glib.h>

// A file descriptor to print on. It is standard error if no other can be had.
int console_hold(void);
// What was printed on it. This closes it.
GString *console_take_held(int console);

// Writes out what LLVM and native plugins have printed, so that a provider can tell whose it is.
void console_flush_standard_output(void);
