#include "job/invocation.h"

#include "host/outer_cache.h"
#include "job/arguments.h"

struct invocation invocation;

bool invocation_is_cache_probe(void) {
  if (!invocation.arguments || outer_cache_find() == OUTER_CACHE_NONE)
    return false;
  g_autoptr(GArray) options = arguments_parse(invocation.arguments);
  return options_have(options, "-E");
}
