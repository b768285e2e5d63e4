// What DIAGNOSTICS shares with REWRITE.
#pragma once

#include "engine/diagnostic.h"
#include "host/handles.h"
#include "neverc/source/rewrite.h"

// The source that an object covers. That of a location is empty.
NevercStatus source_extent(any_ref object, const char *argument, raw_range *extent);

// Gives fix-its at characters in files, or null if one of them has no such characters.
NevercStatus source_fixits(NevercFixItList given, const char *argument, fixit **fixits);
