// LLD's warnings and errors, on their way to plugins and to SARIF.
#pragma once

#include "llvm/Support/raw_ostream.h"

namespace neverc {

/// The stream that LLD must print them on. If anybody wants them, it holds them back: LLD reports
/// from threads of its own, on which no plugin can be called.
llvm::raw_ostream &linkDiagnostics();

/// Prints what has been held back, as plugins want it. Returns false if that includes an error.
bool reviewLinkDiagnostics();

/// Prints it as it is, since the process is about to end.
void dumpLinkDiagnostics();

} // namespace neverc
