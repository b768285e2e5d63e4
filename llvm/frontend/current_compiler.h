#pragma once

namespace clang {
class CompilerInstance;
} // namespace clang

namespace neverc {

/// The compiler of this thread's translation unit task, from when it is configured until the task
/// has ended. Null in any other task.
clang::CompilerInstance *currentCompiler();

} // namespace neverc
