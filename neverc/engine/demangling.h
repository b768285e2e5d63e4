// The names behind C++ symbols, in the Itanium ABI's mangling and in Microsoft's.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

// The scopes and the name alone, as "geo::Box::area". Null if the symbol is not a mangled one.
char *engine_qualified_name(const char *symbol);

G_END_DECLS
