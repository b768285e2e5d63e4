#pragma once

namespace clang {
class CodeGenerator;
} // namespace clang

namespace neverc {

/// What made this thread's module from source, while the module is optimised and lowered. Null
/// otherwise.
clang::CodeGenerator *currentCodeGenerator();

} // namespace neverc
