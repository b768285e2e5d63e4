// The checker that a plugin's own path callbacks make up.
#pragma once

#include "domains/paths/explorer.h"
#include "neverc/sema/paths.h"

// A key of the plugin's state: a value's id, or a name.
#define VALUE_KEY "value %010u"
#define NAME_KEY "name %s"

// What the running callback is called for, and the value that has died or escaped, if any.
NevercPathEvents callback_event(void);
path_value *callback_subject(void);
