// What the target domain's handles point to.
#pragma once

#include "domains/ast/handles.h"
#include "domains/ir/handles.h"
#include "engine/target.h"

typedef const target_tables *target_ref;
