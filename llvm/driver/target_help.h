#pragma once

namespace clang {
class CompilerInstance;
} // namespace clang

namespace neverc {

/// Answers -print-supported-cpus, -print-supported-extensions and -print-enabled-extensions.
bool describeTarget(clang::CompilerInstance &Compiler);

} // namespace neverc
