// Where the target's C ABI puts the values of a call, one after another.
#pragma once

#include "domains/architecture/architecture.h"
#include "host/errors.h"

#include <llvm-c/Target.h>

typedef struct placer {
  const target_tables *tables;
  convention_description rules;
  LLVMTargetDataRef layout;
  // How many registers of each bank, and how many bytes of the stack, are taken. Where floats are
  // packed, `vector` has a bit for each register instead.
  unsigned general, vector;
  uint64_t stack;
} placer;

// A homogeneous aggregate on AArch64 takes the most.
enum { MAX_VALUE_REGISTERS = 4 };

typedef struct placement {
  unsigned registers[MAX_VALUE_REGISTERS], count;
  // Where the part that has no register begins, or -1.
  int64_t stack_offset;
  // What is passed is the address of a copy.
  bool is_address;
} placement;

// Begins a call on the current target, if its ABI is known. The caller sets the layout.
NevercStatus placer_begin(placer *self, const target_variant *variant, call_kind kind);

// Each takes a value as LLVM passes it, after Clang has lowered the C type. `is_marked` stands for
// the attribute `inreg`.
placement place_argument(placer *self, LLVMTypeRef type, bool is_marked);
placement place_copy(placer *self, uint64_t size, uint64_t alignment);
placement place_result_address(placer *self, bool is_marked);
placement place_result(placer *self, LLVMTypeRef type);
