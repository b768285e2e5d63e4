// Places in the source of a translation unit. They last as long as its task.
#ifndef NEVERC_SOURCE_HANDLES_H
#define NEVERC_SOURCE_HANDLES_H

#include "neverc/base.h"

/// One character of the source. Inside a macro expansion it knows both where the text was written
/// and where the macro was used.
NEVERC_LOCATED_HANDLE(NevercSourceLocation, SourceLocation, TASK);
/// A stretch of the source.
NEVERC_LOCATED_HANDLE(NevercSourceRange, SourceRange, TASK);

#endif
