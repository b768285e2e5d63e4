// What the target domain's handles point to.
#pragma once

#include "engine/target.h"
#include "tables/ast/handles.h"
#include "tables/ir/handles.h"

typedef const target_tables *target_ref;
