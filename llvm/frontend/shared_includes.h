// Parsing the includes that several sources start with, before any of them is chosen.
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace neverc {
/// Does nothing for an ordinary job.
void prepareSharedIncludes(clang::CompilerInstance &Compiler);
/// For when a location comes to mean another place.
void forgetPresumedLocations();
} // namespace neverc
