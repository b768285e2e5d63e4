// NOLINT, NOLINTNEXTLINE, NOLINTBEGIN and NOLINTEND, as clang-tidy reads them.
#pragma once

#include "engine/diagnostic.h"

// Whether one covers a finding with this tag: at its place, or in a macro that it came through.
bool nolint_covers(const source_place *place, const char *tag);
