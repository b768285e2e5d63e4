// Reaching a private field of LLVM's. Naming one in an explicit instantiation is allowed, and fails
// to compile if it changes. List it in docs/seams.md.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PRIVATE_FIELD(Accessor, Class, Type, Field)                                                \
  Type &Accessor(Class &Object);                                                                   \
  template <Type Class::*Member> struct Accessor##Definition {                                     \
    friend Type &Accessor(Class &Object) { return Object.*Member; }                                \
  };                                                                                               \
  template struct Accessor##Definition<&Class::Field>
// NOLINTEND(bugprone-macro-parentheses)
