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
};

// What an edit does to the program's meaning. See changes.h.
typedef enum ir_step {
  IR_STEP_NEUTRAL,
  IR_STEP_BUILD,
  IR_STEP_COPY,
  IR_STEP_MOVE,
  IR_STEP_REMOVE,
  IR_STEP_SET_OPERAND,
  IR_STEP_REPLACE_USE,
  IR_STEP_REDEFINE,
  // The plugin itself makes the promise that `index` names. See promises.h.
  IR_STEP_PROMISE,
} ir_step;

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
  uint16_t bits, step;
  unsigned index;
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

// Says that the edits since the mark only lay the same program out differently.
void ir_journal_mark_neutral(size_t mark);
// Logs that the plugin itself has promised something about the value.
void ir_log_promise(LLVMValueRef holder, unsigned promise);
// Logs that the value is no longer what its users took it for.
void ir_log_redefinition(LLVMValueRef value);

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
