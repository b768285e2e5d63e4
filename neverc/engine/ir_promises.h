// Reading and dropping what IR promises beyond what its code says.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

// The variable, stack slot or other value of which the pointer is an offset.
LLVMValueRef engine_ir_base_object(LLVMValueRef pointer);
bool engine_ir_accesses_memory(LLVMValueRef instruction);
// Whether LLVM takes it for the C library's function, by its name and type.
bool engine_ir_is_library_function(LLVMValueRef function);
// Whether the value is sure to meet a `range` or `nonnull` attribute, given as its text.
bool engine_ir_satisfies(LLVMValueRef value, LLVMModuleRef module, const char *attribute);

void engine_ir_drop_poison_flags(LLVMValueRef instruction);
// `kinds` has a bit for each kind that LLVM numbers itself.
void engine_ir_drop_metadata(LLVMValueRef instruction, uint64_t kinds);
// Leaves a call of llvm.assume in place, with nothing to say.
void engine_ir_drop_assumption(LLVMValueRef call);
// The branch's loop is no longer promised to end. Its pragmas stay.
void engine_ir_drop_loop_progress(LLVMValueRef branch);

// Clang marks a function that it has just generated as `nounwind` if nothing in it can unwind, and
// then leaves the clean-ups out of its callers. This says whether it may.
bool ir_may_infer_nounwind(void);

G_END_DECLS
