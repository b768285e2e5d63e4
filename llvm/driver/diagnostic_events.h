// Where the compiler's own diagnostics and remarks are handed to the host.
#pragma once

#include "clang/Basic/Diagnostic.h"

namespace clang {
class CodeGenOptions;
} // namespace clang

namespace neverc {

/// The consumer that prints for this thread. What goes to any other is tentative or a copy.
extern thread_local const clang::DiagnosticConsumer *WatchedClient;

inline void watchDiagnostics(const clang::DiagnosticsEngine &Engine) {
  WatchedClient = Engine.getClient();
}

/// Has instructions carry their lines, as -Rpass does, if remarks are wanted.
void locateRemarks(clang::CodeGenOptions &Options, bool WritesMachineCode);

} // namespace neverc
