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

// The arguments that the driver would give -cc1 for a command with one input: none if it makes no
// such job. The caller owns them.
char **engine_ir_ask_driver(const char *const *command, size_t count);

typedef struct ir_c_text {
  // For -cc1, without an input.
  const GPtrArray *options;
  // `file` is its name in diagnostics.
  const char *file, *text;
  // If set, a function that the module is to have though nothing uses it. "" stands for the last
  // that the text itself declares.
  const char *wanted;
  // Becomes that function's symbol if there is one. The caller frees it.
  char *symbol;
  // Becomes the headers that it included, other than the system's, if it compiles. Likewise.
  char **headers;
  // It depends on the options alone, so --incremental need not hear of what compiling it does.
  bool is_repeatable;
} ir_c_text;

// Compiles C text to unoptimised bitcode.
LLVMMemoryBufferRef engine_ir_compile_text(ir_c_text *source, char **error);

// Whether two instructions, or two compound constants of one kind, differ at most in their
// operands.
bool engine_ir_is_same_operation(LLVMValueRef a, LLVMValueRef b);

// Consumes `source`. The destination's module flags stand for both.
bool engine_ir_link(LLVMModuleRef destination, LLVMModuleRef source, char **error);

G_END_DECLS
