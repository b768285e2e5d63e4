#include "job/invocation.h"

struct invocation invocation;
