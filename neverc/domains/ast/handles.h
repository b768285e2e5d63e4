// What the AST domain's handles point to.
#pragma once

#include "domains/source/handles.h"
#include "engine/ast.h"

typedef ast_node *ast_node_ref;
typedef ast_type *c_type_ref;
typedef struct ast_match *ast_match_ref;
typedef struct pattern_match *pattern_match_ref;
typedef struct cfg *cfg_ref;
typedef struct cfg_block *cfg_block_ref;
