// What the LTO domain's handles point to.
#pragma once

#include "engine/lto.h"

typedef struct lto_input *lto_input_ref;
typedef lto_symbol *lto_symbol_ref;
