// Funclets: the exception handlers of Windows and WebAssembly, each of which is a function of its
// own inside another.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

G_BEGIN_DECLS

bool engine_ir_uses_funclets(LLVMValueRef function);
// Calls `visit` for each reachable block and each funclet that it runs in. `first` is the block
// that starts that funclet, or the entry block.
void engine_ir_each_funclet_block(LLVMValueRef function,
                                  void (*visit)(LLVMBasicBlockRef block, LLVMBasicBlockRef first,
                                                void *data),
                                  void *data);
// The pad that a call's "funclet" bundle names, or null.
LLVMValueRef engine_ir_funclet_of_call(LLVMValueRef call);
// A copy of the call, in no block, whose bundle names `pad`. With null it has none.
LLVMValueRef engine_ir_call_in_funclet(LLVMValueRef call, LLVMValueRef pad);

G_END_DECLS
