// A mode is a part of a plugin's registration that waits for an option. Nothing of it exists until
// the option is seen, so no domain needs to know about modes.
#pragma once

#include "host/plugin.h"

NevercStatus mode_declare(plugin *owner, const NevercModeDescriptor *descriptor);
// After each parsing of the options: registers the modes that are now on.
bool modes_register(void);

// Whether the running `register` callback is a mode's.
bool mode_is_registering(void);
// Sorts what is being registered now. A mode's callbacks stand where the mode was declared.
size_t registration_rank(void);
// Whether one of the plugin's modes is off.
bool modes_left_off(const plugin *owner);
