// Naming the user's file when a write fails. LLVM names none, and Clang the staged one.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

// The engine calls it when a write has failed. It is safe in a signal handler.
void output_on_failed_write(int descriptor, int error);

// The path of the output that is staged under this name, or null.
const char *output_staged_as(const char *name);

G_END_DECLS
