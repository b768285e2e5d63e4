#pragma once

#include "ast/values.h"
#include "engine/sema.h"

#include "clang/Sema/Sema.h"

namespace neverc {

clang::Sema &currentSema();

} // namespace neverc
