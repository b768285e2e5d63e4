// Changes to IR that LLVM-C cannot make, or cannot make without side effects. Each does only what
// it says, so that it can be reversed exactly. None checks its arguments.
#pragma once

#include "engine/ir_values.h"

G_BEGIN_DECLS

// An instruction in no block, never folded. `type` is the result of a cast or load, or what an
// alloca or getelementptr is of; `detail` is a predicate, an operation or a member's index. Memory
// accesses start with an alignment of 1, and atomic ones as sequentially consistent.
LLVMValueRef engine_ir_create(ir_opcode opcode, LLVMTypeRef type, LLVMValueRef *operands,
                              size_t count, unsigned detail);
LLVMValueRef engine_ir_splat(LLVMTypeRef vector, LLVMValueRef lane);
LLVMValueRef engine_ir_clone_function(LLVMValueRef function);
// The constant that has `to` wherever this one has `from`.
LLVMValueRef engine_ir_substitute(LLVMValueRef constant, LLVMValueRef from, LLVMValueRef to);
// Frees an instruction, block, function or variable that is in no list.
void engine_ir_destroy(LLVMValueRef value);
void engine_ir_destroy_if_unused(LLVMValueRef constant);

// An operand's value, and the use that precedes it in that value's use list.
typedef struct ir_use_place {
  LLVMValueRef value, previous_user;
  unsigned previous_index;
} ir_use_place;
ir_use_place engine_ir_use_place(LLVMValueRef user, unsigned index);
void engine_ir_restore_use(LLVMValueRef user, unsigned index, ir_use_place place);

// A phi, a switch or a variable gains or loses a last operand, which is null. To gain one when it
// is full, LLVM reallocates the operands, and so reorders the use lists that they are in.
bool engine_ir_is_full(LLVMValueRef user);
void engine_ir_push_operand(LLVMValueRef user);
void engine_ir_pop_operand(LLVMValueRef user);
// What goes with an operand but is none: a phi's block, or a switch's case value.
LLVMValueRef engine_ir_key(LLVMValueRef user, unsigned index);
void engine_ir_set_key(LLVMValueRef user, unsigned index, LLVMValueRef key);

// The place of an instruction, block, function or variable in its parent's list.
typedef struct ir_list_place {
  // An LLVMBasicBlockRef, a function or an LLVMModuleRef.
  void *parent;
  // Null for the end.
  LLVMValueRef next;
  // A block's number, by which cached analyses know it, plus one. 0 asks for a new one.
  unsigned number;
} ir_list_place;
// An instruction takes its debug records along.
ir_list_place engine_ir_detach(LLVMValueRef value);
void engine_ir_attach(LLVMValueRef value, ir_list_place place);
// Moves the instruction and all after it to the end of a block.
void engine_ir_move_tail(LLVMValueRef first, LLVMBasicBlockRef to);

// Debug records stand before an instruction, or with a null one at the end of a block.
typedef struct ir_record_place {
  LLVMBasicBlockRef block;
  LLVMValueRef instruction;
} ir_record_place;
// Moves at most `limit` leading records in front of the others at `to`, and counts them.
size_t engine_ir_move_records(ir_record_place from, ir_record_place to, size_t limit);
// These add LLVMDbgRecordRefs that describe variables.
void engine_ir_block_records(LLVMBasicBlockRef block, GPtrArray *records);
void engine_ir_value_records(LLVMValueRef value, GPtrArray *records);
typedef struct ir_record_operands {
  LLVMMetadataRef items[3];
} ir_record_operands;
ir_record_operands engine_ir_record_operands(LLVMDbgRecordRef record);
void engine_ir_set_record_operands(LLVMDbgRecordRef record, ir_record_operands operands);
void engine_ir_replace_in_record(LLVMDbgRecordRef record, LLVMValueRef from, LLVMValueRef to);

// The number from which clashing names get their suffix in a function, or with a null one in the
// module. Null if the function keeps no names.
uint32_t *engine_ir_name_counter(LLVMModuleRef module, LLVMValueRef function);
// All attributes of a function or call, as one word.
uintptr_t engine_ir_attributes(LLVMValueRef holder);
void engine_ir_set_attributes(LLVMValueRef holder, uintptr_t attributes);
void engine_ir_set_metadata(LLVMValueRef holder, unsigned kind, LLVMMetadataRef node);
// Clears the flags that can make an instruction's result poison, and its fast-math flags.
void engine_ir_clear_flags(LLVMValueRef instruction);
bool engine_ir_is_dso_local(LLVMValueRef global);
void engine_ir_set_dso_local(LLVMValueRef global, bool local);

G_END_DECLS
