// Making and using a precompiled preamble that several sources share.
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace neverc {
/// Sets the job's options for its preamble, if it has one. Returns whether the job now makes that.
bool configurePreamble(clang::CompilerInstance &Compiler);
} // namespace neverc
