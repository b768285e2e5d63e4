// Which plugins a reused unit would skip, and whether they allow that.
#pragma once

#include "host/plugin.h"

void incremental_declare_cacheable(const plugin *declarer);

// Why the plugins keep units from being reused, or NULL. The text is interned.
const char *incremental_plugins_objection(void);
// The same once the work is done, for what they may have done in it.
const char *incremental_plugins_late_objection(void);
// Whether a plugin takes part in the making of machine code.
bool incremental_plugins_see_back_end(void);
