// What the prep domain's handles point to.
#pragma once

#include "domains/source/handles.h"

typedef struct expansion *expansion_ref;
typedef struct token *token_ref;
typedef struct macro *macro_ref;
typedef struct include *include_ref;
typedef struct feature_query *feature_query_ref;
