// The state that LLVM keeps for the whole process.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

// Registers the targets. `handler` hears of errors that LLVM cannot return from, and must
// end the process. LLVM installs its signal handlers here and never again, so ours go on top.
void engine_initialize(void (*handler)(const char *reason));

// Replaces the -mllvm settings. No job may be running.
bool engine_set_llvm_options(const char *const *options, size_t count);

// Flushes LLVM's standard output. Returns false if anything written to it was lost.
bool engine_flush_output(void);

// For signal handlers.
void engine_remove_temporary_files(void);
void engine_print_crash_context(void);

G_END_DECLS
