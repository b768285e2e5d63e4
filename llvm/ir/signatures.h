#pragma once

#include "clang/AST/Decl.h"

namespace neverc {

/// Clang cannot say how a value of an incomplete type is passed, and crashes if it is asked.
inline bool hasCompleteSignature(const clang::FunctionDecl &Function) {
  const clang::QualType Result = Function.getReturnType();
  return (Result->isVoidType() || !Result->isIncompleteType()) &&
         llvm::none_of(Function.parameters(), [](const clang::ParmVarDecl *Parameter) {
           return Parameter->getType()->isIncompleteType();
         });
}

} // namespace neverc
