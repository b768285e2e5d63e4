// What the core domain's handles point to.
#pragma once

typedef struct scope *scope_ref;
typedef struct continuation *continuation_ref;
