// The plugins' callbacks for the whole project, and what tells that facts were recorded for them.
#pragma once

#include "engine/json.h"
#include "host/plugin.h"

// The first plugin that has one, or NULL.
const plugin *project_first_plugin(void);
bool project_has_hook(const plugin *owner);
// Whether the running callback is one of them.
bool project_is_being_checked(void);
bool project_call_hooks(void);

// The member "plugins" of a unit's line. The second returns what is wrong with it, or NULL.
void project_write_plugins(json_writer *out);
const char *project_check_plugins(const json *listed);
