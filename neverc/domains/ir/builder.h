// A builder: a transaction on IR, what it may change, and its position.
#pragma once

#include "domains/ir/steps.h"
#include "domains/ir/types.h"
#include "host/transaction.h"

typedef struct ir_builder {
  transaction base;
  LLVMModuleRef module;
  LLVMContextRef context;
  // The only function that it may change, or null.
  LLVMValueRef limit;
  size_t mark;
  ir_position position;
  // A naked function that takes code all the same: one that it was begun for, or has added.
  LLVMValueRef open_if_naked;
} ir_builder;

static inline NevercStatus ir_check_open(const ir_builder *builder) {
  return transaction_require(&builder->base);
}
// These all include that check.
NevercStatus ir_check_may_edit(const ir_builder *builder, const char *argument, LLVMValueRef value);
// `what` completes "cannot ...".
NevercStatus ir_check_unlimited(const ir_builder *builder, const char *what);
// Fails unless there is a position, and gives its function.
NevercStatus ir_check_position(ir_builder *builder, LLVMValueRef *function);
// As ir_check_position, and that an instruction can go there.
NevercStatus ir_check_insertion(ir_builder *builder, LLVMValueRef *function);

// Inserts a new instruction at the position.
static inline LLVMValueRef ir_emit(const ir_builder *builder, LLVMValueRef instruction) {
  return ir_insert(&builder->position, instruction);
}
// Call it before an instruction leaves its place.
void ir_step_position_past(ir_builder *builder, LLVMValueRef instruction);

static inline LLVMBuilderRef ir_factory(void) {
  return ir_journal_get()->factory;
}

// For a new instruction, in no block yet. On failure it frees the instruction.
NevercStatus ir_give_flags(LLVMValueRef instruction, NevercIRFlags flags);
LLVMValueRef ir_new_alloca(LLVMValueRef function, LLVMTypeRef type);
// A load or store with its type's alignment, in no block yet.
LLVMValueRef ir_new_load(LLVMTypeRef type, LLVMValueRef address);
LLVMValueRef ir_new_store(LLVMValueRef value, LLVMValueRef address);
// Puts a new block on one edge.
LLVMBasicBlockRef ir_split_edge(LLVMValueRef terminator, unsigned index);
unsigned ir_successor_operand(LLVMValueRef terminator, unsigned index);
NevercStatus ir_check_edge(const ir_builder *builder, LLVMValueRef terminator, unsigned index);
// Removes one entry for `predecessor` from each phi of the block.
void ir_forget_edge(LLVMBasicBlockRef predecessor, LLVMBasicBlockRef block);
// A copy, in no block yet.
LLVMValueRef ir_copy_instruction(LLVMValueRef instruction);
// The copy's phis have no entries, and those of its successors none for it.
LLVMBasicBlockRef ir_copy_block(LLVMBasicBlockRef block);
// Whether LLVM's verifier accepts the function as it is now.
bool ir_is_finished(LLVMValueRef function);
// For a function that has none.
void ir_give_personality(LLVMValueRef function, LLVMValueRef personality);
