// Whole projects: callbacks record facts while files are compiled, and one more callback then sees
// the facts of all files.
#ifndef NEVERC_CORE_FACTS_H
#define NEVERC_CORE_FACTS_H

#include "neverc/base.h"

/// What a callback has recorded about a symbol, in any file of the project.
NEVERC_LOCATED_HANDLE(NevercFact, Fact, CALLBACK);
NEVERC_LIST(NevercFactList, NevercFact);

/// A callback for the project as a whole.
typedef struct NevercProjectDescriptor {
  size_t StructSize;
  /// It runs in a task of the kind "project", which has no syntax tree and no begin or end hooks.
  NevercStatus (*Callback)(void *user_data, NevercContext context);
  void *UserData;
} NevercProjectDescriptor;

#endif
