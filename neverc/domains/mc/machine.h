// The target that the MC slots work for, and the instructions that they give out.
#pragma once

#include "domains/mc/handles.h"
#include "engine/emission.h"

#include "domains/architecture/architecture.h"
#include "host/errors.h"

#include <llvm-c/Types.h>

typedef struct machine {
  const target_tables *tables;
  mc_toolkit *toolkit;
} machine;

typedef struct mc_instruction {
  mc_code code;
  // The bytes that it was decoded from, if it was.
  uint8_t bytes[15], length;
  // The stream that it came through, if it did.
  const emission *origin;
  // What built or decoded it, unless that was a stream's machine.
  machine maker;
} mc_instruction;

static inline const instruction_description *instructions_of(const target_tables *tables) {
  return architecture_of(tables)->instructions;
}

// In an emission callback, the stream's machine. Elsewhere, one that lasts as long as the scope.
NevercStatus machine_current(machine *current);
NevercStatus machine_of(const mc_instruction *instruction, machine *maker);
// The current one. An expression does not say whose it is, so this fails once there have been two.
NevercStatus machine_for_expressions(machine *current);
// The function whose machine code this thread works on, or null.
void machine_set_function(LLVMValueRef function);
// What instructions are checked against: the current target, which must be known, with every
// extension if it can have all, and else the processor of the function or the unit.
target_variant machine_variant(void);
mc_toolkit *machine_new_toolkit(void);

// A copy, of what the current machine has made, that lasts as long as the scope's handles.
mc_instruction *machine_keep(const mc_instruction *instruction);

// Appends the mc_code of a text that has instructions and labels only.
NevercStatus machine_assemble(const machine *self, const char *text, size_t size, GArray *codes);
