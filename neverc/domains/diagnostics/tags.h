// The names by which users choose findings: PLUGIN, PLUGIN:RULE or PLUGIN:CODE.
#pragma once

#include "engine/warning_groups.h"

// Whether the name is the finding's tag, or the ID of its plugin.
bool tag_selects(const char *name, const char *tag);
// The loaded plugin whose ID is the name, or its part before a colon. Null if there is none.
const struct plugin *tag_owner(const char *name);
