#pragma once

#include "clang/Frontend/FrontendAction.h"

namespace neverc {

/// Whether the input is an AST file. Nothing is parsed then, and no action may be wrapped, since a
/// wrapper frees the tree as soon as it is loaded.
bool readsSavedTree(const clang::CompilerInstance &Compiler);

/// Has a job write edit records into what it precompiles, and read those of what it uses.
std::unique_ptr<clang::FrontendAction> attachRecords(clang::CompilerInstance &Compiler,
                                                     std::unique_ptr<clang::FrontendAction> Action);

} // namespace neverc
