// The undoable steps of which every edit to IR is made. They check nothing.
#pragma once

#include "domains/ir/journal.h"

// Where instructions go.
typedef struct ir_position {
  // Used only while `before` is null, for the end.
  LLVMBasicBlockRef block;
  LLVMValueRef before;
  // Whether they go ahead of the debug records there, and not after them.
  bool is_ahead_of_records;
  LLVMMetadataRef location;
} ir_position;

ir_position ir_position_before(LLVMValueRef instruction);
ir_position ir_position_after(LLVMValueRef instruction);
// Before everything but the phis and the landing pad.
ir_position ir_position_at_head(LLVMBasicBlockRef block);
ir_position ir_position_at_end(LLVMBasicBlockRef block);
// After the phis, and with no location.
ir_position ir_position_for_phi(LLVMBasicBlockRef block);
LLVMBasicBlockRef ir_position_block(const ir_position *position);

// Adds an instruction that is in no block yet. One without a location gets the position's.
LLVMValueRef ir_insert(const ir_position *position, LLVMValueRef instruction);
// The same for a copy, which comes with its original's promises.
LLVMValueRef ir_insert_copy(const ir_position *position, LLVMValueRef copy);
LLVMBasicBlockRef ir_insert_block(LLVMValueRef function, LLVMBasicBlockRef after, const char *name);
// Takes note of a function or variable that has just been added to the module.
LLVMValueRef ir_adopt_global(LLVMValueRef global);
// Takes a whole block out of a function that is about to be destroyed, and puts it after another.
LLVMBasicBlockRef ir_adopt_block(LLVMBasicBlockRef block, LLVMBasicBlockRef after);
// Moves a block to the end of another function.
void ir_transfer_block(LLVMBasicBlockRef block, LLVMValueRef function);
void ir_move(LLVMValueRef instruction, const ir_position *position);
void ir_move_block(LLVMBasicBlockRef block, LLVMBasicBlockRef after);
void ir_move_tail(LLVMValueRef first, LLVMBasicBlockRef to);
// Moves the instructions before `rest`, and has the handles to their block follow them.
void ir_move_head(LLVMValueRef rest, LLVMBasicBlockRef to);

// Erasing takes two steps, so that a group can let go of each other before any of them leaves.
void ir_drop_references(LLVMValueRef value);
void ir_remove(LLVMValueRef value);
void ir_erase(LLVMValueRef value);

typedef struct ir_use {
  LLVMValueRef user;
  unsigned index;
} ir_use;
typedef RESULT_LIST(ir_use) ir_uses;
ir_uses ir_collect_uses(LLVMValueRef value);
// The instruction may be null.
bool ir_is_must_tail(LLVMValueRef instruction);
// The result of an `invoke` or `callbr` exists only on some of its edges.
bool ir_uses_terminator(LLVMValueRef instruction);
// Whether more than types and dominance decide if the instruction is valid.
bool ir_has_special_rules(LLVMValueRef instruction);

void ir_set_operand(LLVMValueRef user, unsigned index, LLVMValueRef value);
// Lets a stack slot live as long as its function.
void ir_drop_lifetime(LLVMValueRef slot);
// Call it before changing the operands of a debug record.
void ir_save_record(LLVMDbgRecordRef record);
// Makes the debug records that describe `value` describe `replacement`.
void ir_replace_in_records(LLVMValueRef value, LLVMValueRef replacement);
// Replaces every use, but not those by `replacement` or by members of `keep`, which may be null.
void ir_replace_uses(LLVMValueRef value, LLVMValueRef replacement, GHashTable *keep);

// An entry is a phi's value, whose key is a block; a switch's block, whose key is a constant; or
// a variable's initializer, which has no key.
void ir_add_entry(LLVMValueRef user, LLVMValueRef value, LLVMValueRef key);
void ir_remove_entry(LLVMValueRef user, unsigned index);
// The index of the first entry with that key, or -1.
int ir_find_entry(LLVMValueRef user, LLVMValueRef key);
void ir_set_key(LLVMValueRef user, unsigned index, LLVMValueRef key);

// Call it before something may get a name in the function, or with a null one in the module.
void ir_save_name_counter(LLVMValueRef function);
void ir_set_name(LLVMValueRef value, const char *name);
void ir_set_metadata(LLVMValueRef holder, unsigned kind, LLVMMetadataRef node);
// The `ir_change` bit for a change to the value itself.
unsigned ir_change_of(LLVMValueRef value);

// The kinds of metadata that LLVM numbers itself.
enum {
#define LLVM_FIXED_MD_KIND(constant, name, number) IR_##constant = (number),
#include <llvm/IR/FixedMetadataKinds.def>
#undef LLVM_FIXED_MD_KIND
  IR_FIRST_CUSTOM_KIND
};
