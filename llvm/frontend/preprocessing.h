// What the adapters of the preprocessor and the parser share.
#pragma once

#include "engine/preprocessor.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>

namespace clang {
class CompilerInstance;
class FrontendAction;
class PPCallbacks;
class Preprocessor;
class Token;
} // namespace clang

namespace neverc {

/// Installs the hooks that the plugins' source, prep and syntax phases need.
std::unique_ptr<clang::FrontendAction>
attachPreprocessing(clang::CompilerInstance &Compiler,
                    std::unique_ptr<clang::FrontendAction> Action);

/// Those of this thread's latest compile.
inline thread_local prep_hooks Hooks;

/// The task's preprocessor, or null. A compile that a plugin's call sets off has another one.
clang::Preprocessor *currentPreprocessor();

pp_token wrap(const clang::Token &Token);
clang::Token asToken(const pp_token &Token);
GArray *wrapTokens(llvm::ArrayRef<clang::Token> Tokens);

std::unique_ptr<clang::PPCallbacks> createMacroCallbacks();
std::unique_ptr<clang::PPCallbacks> createFileCallbacks();
void watchTokens(clang::Preprocessor &PP);

} // namespace neverc
