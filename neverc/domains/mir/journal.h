// The steps of one callback's edits. They outlive their transactions, so that the callback's last
// verification can still take all of them back.
#pragma once

#include "domains/mir/subject.h"

typedef enum mir_step_kind {
  MIR_INSERTED,
  MIR_ERASED,
  MIR_REWRITTEN,
  MIR_FLAGGED,
  MIR_MADE_LIVE,
  MIR_CONSTRAINED,
  MIR_ADDED_SLOT,
  // These two change nothing, and are checked at the commit: an instruction writes a live register,
  // and the plugin has allowed writes to a register.
  MIR_CLOBBERS,
  MIR_MAY_CLOBBER,
} mir_step_kind;

typedef struct mir_step {
  mir_step_kind kind;
  machine_instruction *instruction;
  // Where the instruction is, or was.
  machine_block *block;
  machine_instruction *before;
  // The other value of the operand, or the other class of the register. Applying the step and
  // taking
  // it back both swap it with the present one.
  machine_operand *operand;
  machine_value value;
  unsigned reg;
  int number;
  // In bytes, where sizes matter.
  int growth;
  bool is_applied;
} mir_step;

// Applies the step and logs it.
void mir_apply(mir_step step);
size_t mir_step_count(void);
// Valid until the next step.
const mir_step *mir_step_at(size_t index);
// Takes back the steps from this one on.
void mir_rewind(size_t first);
// Runs LLVM's verifier for a commit, unless that would make many small commits quadratic.
NevercStatus mir_verify_commit(void);

// Prepares the steps from this one on for the verifier, and makes the checks that it lacks.
NevercStatus mir_prepare_commit(size_t first);

// Fails with the first of the verifier's errors that the report `known` does not have.
NevercStatus mir_judge_report(const char *report, const char *known);
