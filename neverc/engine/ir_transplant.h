// What it takes to bring code from one function into another. None of these checks its arguments.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

G_BEGIN_DECLS

// Why LLVM cannot inline the direct call, or null.
const char *engine_ir_inlining_obstacle(LLVMValueRef call);
// A new function of the module, to be destroyed, that does what the call does, with the callee
// inlined. It has a parameter for each argument, and one `ret`. For an `invoke` it has one
// `resume`, of what the call's landing pad would have got.
LLVMValueRef engine_ir_expand_call(LLVMValueRef call);
// Gives the caller what the callee's code needs of its function, such as a stack protector.
void engine_ir_merge_attributes(LLVMValueRef caller, LLVMValueRef callee);

// Debug information for a function that holds a part of `origin`.
LLVMMetadataRef engine_ir_subprogram_for_part(LLVMValueRef part, LLVMValueRef origin);
// Turns locations, and the nodes of loops, into those of code that is inlined at `site`.
typedef struct ir_relocator ir_relocator;
ir_relocator *engine_ir_relocator_new(LLVMMetadataRef site);
LLVMMetadataRef engine_ir_relocate(ir_relocator *relocator, LLVMMetadataRef node);
void engine_ir_relocator_free(ir_relocator *relocator);

LLVMBasicBlockRef engine_ir_record_block(LLVMDbgRecordRef record);
void engine_ir_set_record_location(LLVMDbgRecordRef record, LLVMMetadataRef location);
// Adds the values that a record of a variable refers to.
void engine_ir_record_values(LLVMDbgRecordRef record, GPtrArray *values);
// Makes the record of an assignment stand for no instruction.
void engine_ir_unlink_assignment(LLVMDbgRecordRef record);

G_END_DECLS
