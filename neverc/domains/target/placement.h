// Where the target's C ABI puts the values of a call, one after another.
#pragma once

#include "domains/architecture/architecture.h"
#include "host/errors.h"

#include <llvm-c/Target.h>

typedef struct placer {
  const target_tables *tables;
  LLVMTargetDataRef layout;
  // How many registers of each bank, and how many bytes of the stack, are taken.
  unsigned general, vector;
  uint64_t stack;
} placer;

// A homogeneous aggregate on AArch64 takes the most.
enum { MAX_VALUE_REGISTERS = 4 };

typedef struct placement {
  unsigned registers[MAX_VALUE_REGISTERS], count;
  // -1 for a value in registers.
  int64_t stack_offset;
} placement;

// The current target's tables, if its ABI is known.
NevercStatus placement_target(const target_tables **tables);

static inline const convention_description *convention_of(const target_tables *tables) {
  return architecture_of(tables)->convention;
}

// Each takes a value as LLVM passes it, after Clang has lowered the C type.
placement place_argument(placer *self, LLVMTypeRef type);
placement place_on_stack(placer *self, uint64_t size, uint64_t alignment);
placement place_result_address(placer *self);
placement place_result(const placer *self, LLVMTypeRef type);
