// Where the compiler's own diagnostics and remarks are handed to the host.
#pragma once

#include "engine/diagnostic.h"

#include "clang/Basic/Diagnostic.h"

namespace clang {
class CodeGenOptions;
} // namespace clang

namespace neverc {

/// Names the engine that prints for this thread. What goes to another consumer is tentative.
void watchDiagnostics(const clang::DiagnosticsEngine &Engine);

/// The ID and final level of a diagnostic that plugins have seen, while it is being emitted.
extern thread_local std::pair<unsigned, severity> Reviewed;

/// Has instructions carry their lines, as -Rpass does, if remarks are wanted.
void locateRemarks(clang::CodeGenOptions &Options, bool WritesMachineCode);

} // namespace neverc
