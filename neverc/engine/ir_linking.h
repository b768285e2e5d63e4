// Making modules from text or bitcode, and linking them. On failure each function gives a message
// that the caller frees.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

G_BEGIN_DECLS

// The result is verified. Text that names no data layout gets that of `model`.
LLVMModuleRef engine_ir_parse_text(LLVMModuleRef model, const char *text, char **error);
LLVMModuleRef engine_ir_parse_bitcode(LLVMContextRef context, const void *data, size_t size,
                                      char **error);

// Compiles C text to unoptimised bitcode. `arguments` is a driver command line whose one input is
// `file`, which need not exist.
LLVMMemoryBufferRef engine_ir_compile_text(const char *const *arguments, const char *file,
                                           const char *text, char **error);

// Consumes `source`. The destination's module flags stand for both.
bool engine_ir_link(LLVMModuleRef destination, LLVMModuleRef source, char **error);

G_END_DECLS
