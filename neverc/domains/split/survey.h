// What the cut needs to know of the source, and the IR does not say.
#pragma once

#include <llvm-c/Types.h>
#include <stddef.h>

typedef struct source_facts {
  // Its place in the order of the source, from 1. It is 0 for a function that came later.
  size_t rank;
  // Whether it seems to use __LINE__, so that any new line above it changes its code.
  bool records_line;
} source_facts;

source_facts split_survey_of(LLVMValueRef function);
