// Taking over a function of the stock libraries at link time.
#pragma once

/// Begins the definition of wrapNAME, which receives every call to the mangled SYMBOL, and declares
/// realNAME, the original. The build passes --wrap for each such definition, and fails unless LLVM
/// calls SYMBOL. List it in docs/seams.md.
#define NEVERC_WRAP(RESULT, NAME, SYMBOL, ...)                                                     \
  RESULT real##NAME(__VA_ARGS__) asm("__real_" SYMBOL);                                            \
  RESULT wrap##NAME(__VA_ARGS__) asm("__wrap_" SYMBOL);                                            \
  RESULT wrap##NAME(__VA_ARGS__)
