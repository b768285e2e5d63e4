// Handing tokens to the preprocessor, for the compiler's own use.
#pragma once

#include "clang/Lex/Preprocessor.h"

namespace neverc {

/// The preprocessor gives a copy of these next.
inline void enterTokens(clang::Preprocessor &PP, llvm::ArrayRef<clang::Token> Tokens, bool Expand) {
  auto Stream = std::make_unique<clang::Token[]>(Tokens.size());
  llvm::copy(Tokens, Stream.get());
  PP.EnterTokenStream(std::move(Stream), Tokens.size(), !Expand, /*IsReinject=*/true);
}

/// What the name expands to, unseen by plugins. It is empty if a macro without a fixed text has a
/// part in that. `End` is an end-of-file token.
llvm::SmallVector<clang::Token> expandQuietly(const clang::Token &Name, const clang::Token &End);

} // namespace neverc
