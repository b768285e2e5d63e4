// LLVM's fatal error about a stream that could not be written does not say which file it was.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

// The engine calls it when a write has failed. It is safe in a signal handler.
void output_on_failed_write(int descriptor, int error);

G_END_DECLS
