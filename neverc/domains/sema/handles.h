// What the sema domain's handles point to.
#pragma once

#include "domains/ast/handles.h"

typedef struct ast_builder *ast_builder_ref;
