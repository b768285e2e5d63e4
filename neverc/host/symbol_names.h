// What the source calls a symbol. A C name stands for itself.
#pragma once

// As c++filt prints it: "geo::Box<int>::area(int) const". The caller frees it.
char *symbol_demangled(const char *symbol);
// What all overloads, instances and copies share: "geo::Box::area". The caller frees it.
char *symbol_qualified(const char *symbol);
// Whether a user who writes `wanted` means this symbol, or the one that LLVM copied it from. It can
// be in any of the three spellings.
bool symbol_answers_to(const char *symbol, const char *wanted);
