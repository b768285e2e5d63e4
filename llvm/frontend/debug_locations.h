// Debug information that points into saved generated code.
#pragma once

#include "clang/Basic/SourceLocation.h"

namespace neverc {

/// SourceManager::getFileLoc for any purpose but debug information.
clang::SourceLocation fileLocation(const clang::SourceManager &Sources, clang::SourceLocation At);

/// What debug information calls the file, which is `Name` unless that is a saved virtual header.
std::string debugFileName(llvm::StringRef Name);

/// The unit has ended.
void stopRedirectingDebugLocations();

} // namespace neverc
