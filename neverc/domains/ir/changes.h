// What one callback's edits come to, as its end reads them from the journal.
#pragma once

#include "domains/ir/journal.h"

// What an instruction, block or symbol has been through, as bits.
typedef enum ir_history {
  // The plugin has built it, or it has come about as a copy or as a new block or symbol.
  IR_WAS_BUILT = 1,
  IR_WAS_COPIED = 2,
  IR_IS_NEW = IR_WAS_BUILT | IR_WAS_COPIED,
  IR_WAS_MOVED = 4,
  // An operand was set by itself, or changed along with the other uses of a value.
  IR_WAS_SET = 8,
  IR_WAS_REPLACED_IN = 16,
  IR_WAS_REWIRED = IR_WAS_SET | IR_WAS_REPLACED_IN,
  IR_WAS_REMOVED = 32,
  // A symbol has another name or linkage, or has less alignment.
  IR_WAS_REDEFINED = 64,
} ir_history;

typedef struct ir_changed {
  LLVMValueRef value;
  // The function that it is or was in, if any.
  LLVMValueRef function;
  unsigned history;
  // The operands that it had when the callback began or when it was made. Null if they are the
  // same.
  LLVMValueRef *old_operands;
  unsigned old_count;
} ir_changed;

typedef struct ir_changes {
  // Each `ir_changed` in the order of its first edit, and its index plus one by its value.
  GArray *all;
  GHashTable *indices;
} ir_changes;

// With `skips_arithmetic`, instructions that only compute with numbers are left out.
ir_changes ir_changes_read(const ir_journal *journal, bool skips_arithmetic);
void ir_changes_clear(ir_changes *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ir_changes, ir_changes_clear)

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator.
#define ir_each_changed(each, changes)                                                             \
  for (const ir_changed *each = (const ir_changed *)(changes)->all->data;                          \
       each < (const ir_changed *)(changes)->all->data + (changes)->all->len; each++)
// NOLINTEND(bugprone-macro-parentheses)

unsigned ir_history_of(const ir_changes *changes, LLVMValueRef value);
// Null for an operand that it did not have.
LLVMValueRef ir_old_operand(const ir_changed *changed, unsigned index);
// Whether that use is one that LLVM has not seen there.
bool ir_is_new_use(const ir_changed *changed, unsigned index);
// Whether a call that was there has another callee.
bool ir_is_redirected(const ir_changed *changed);

// Brings the rest of the module in line with the changes. See consequences.c.
void ir_draw_consequences(const ir_changes *changes, bool keeps_behaviour);
