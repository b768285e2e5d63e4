// The record of one callback's edits to IR. It outlives their transactions, so that the callback's
// end can verify them, undo them all if need be, and only then free what was erased.
#pragma once

#include "domains/ir/subject.h"
#include "domains/ir/values.h"
#include "engine/ir_edits.h"

// What a commit has to check about an edit. These extend the `ir_change` bits.
enum {
  IR_CHANGE_BITS = 7,
  // That operand `index` of the instruction is dominated by its value.
  IR_CHECK_OPERAND = 8,
  // That the instruction is dominated by its operands, and dominates its users.
  IR_CHECK_PLACE = 16,
  // Rules that only LLVM's verifier knows.
  IR_CHECK_FULLY = 32,
  // Rules between globals, such as what an alias may stand for. The callback's end checks them.
  IR_CHECK_MODULE = 64,
  // See assumptions.h.
  IR_CHECK_USE_COUNT = 128,
};

typedef struct ir_edited_function {
  LLVMValueRef function;
  // Null while it is stale.
  ir_dominators *dominators;
  // How many more instructions commits may have the verifier look at.
  int64_t allowance;
  bool is_measured, is_verified;
  // Whether a look at the edited instructions can stand in for verifying all of it.
  bool is_checked_in_part;
  // One more than the index of the first uncommitted edit that may leave it unfinished, or 0.
  size_t first_unfinished;
  // The bits of the edits that are being committed.
  unsigned concerns;
} ir_edited_function;

typedef struct ir_edit ir_edit;
struct ir_edit {
  // Null for an entry that only asks for a check.
  void (*undo)(const ir_edit *self);
  LLVMValueRef value;
  // Null for a change to the module.
  ir_edited_function *owner;
  unsigned bits, index;
  // The earlier state.
  union {
    uintptr_t word;
    void *pointer;
    ir_use_place use;
    ir_list_place place;
    struct {
      ir_record_place from, to;
      size_t count;
    } records;
    struct {
      LLVMDbgRecordRef record;
      ir_record_operands operands;
    } debug;
    struct {
      LLVMValueRef target;
      int change;
    } count;
  };
};

typedef struct ir_journal {
  // Null until the first transaction begins, as are the containers.
  ir_subject *subject;
  // Grows with every edit and every undoing.
  uint64_t revision;
  GArray *edits;
  // From functions to their `ir_edited_function`, and the same in the order of their first edit.
  GHashTable *owners;
  GPtrArray *edited_functions;
  // What is out of the module and waits to be freed, and the variables that were added to it.
  GHashTable *dead, *new_variables;
  // The blocks that splitting has made.
  GHashTable *halves;
  // The compound constants that were made, each after its parts.
  GPtrArray *constants;
  GHashTable *known_constants;
  // See order.h.
  GHashTable *ranks;
  GArray *appendices;
  GStringChunk *strings;
  // It has no position: it only makes instructions.
  LLVMBuilderRef factory;
} ir_journal;

ir_journal *ir_journal_get(void);
void ir_journal_open(ir_subject *subject);
size_t ir_journal_mark(void);
unsigned ir_journal_bits_since(size_t mark);
// Adds the instructions of the function that were edited since the mark, and are still there.
void ir_journal_touched_since(size_t mark, LLVMValueRef function, GPtrArray *instructions);
void ir_journal_rewind(size_t mark);
// Rewinds if `status` is a failure, and returns it.
NevercStatus ir_journal_keep_if(size_t mark, NevercStatus status);

// Logs a change to `value`, which is still in its function. The caller fills in the earlier state
// before it logs anything else.
ir_edit *ir_log(void (*undo)(const ir_edit *self), LLVMValueRef value, unsigned bits);

// Has the commit run the verifier on the function that the value is, or is in.
void ir_require_verifier(LLVMValueRef value);

// A constant that nothing comes to use still counts as a user of its parts, and so could sway the
// optimiser. This has it freed when the callback returns.
LLVMValueRef ir_track_constant(LLVMValueRef constant);

// Checks the edits since the mark, for a commit.
NevercStatus ir_verify_since(size_t mark);
// Checks all that was edited, for the callback's end.
NevercStatus ir_verify_all(void);
// See appendices.c.
void ir_write_appendices(void);
