// What the sema domain's handles point to.
#pragma once

#include "domains/ast/handles.h"

typedef struct ast_builder *ast_builder_ref;
typedef struct execution_path *execution_path_ref;
typedef struct path_value *symbolic_value_ref;
