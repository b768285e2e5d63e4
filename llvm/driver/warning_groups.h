// Following `#pragma clang diagnostic` for plugins' tags.
#pragma once

namespace clang {
class CompilerInstance;
} // namespace clang

namespace neverc {

/// Call it before the compiler has a preprocessor.
void watchDiagnosticPragmas(clang::CompilerInstance &Compiler);

} // namespace neverc
