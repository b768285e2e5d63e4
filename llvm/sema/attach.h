#pragma once

#include "clang/Frontend/FrontendAction.h"

namespace neverc {

/// Adds the sema phases to a job, and keeps its syntax tree for as long as the compiler lives.
std::unique_ptr<clang::FrontendAction> attachSema(clang::CompilerInstance &Compiler,
                                                  std::unique_ptr<clang::FrontendAction> Action);

} // namespace neverc
