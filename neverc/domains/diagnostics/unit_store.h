// Keeps what a report must not show of its units, such as the values of -D, where only the user can
// read it. A report has just the name of each record.
#pragma once

#include "engine/json.h"

// Gives the record's interned name, or NULL if it cannot be kept.
const char *unit_store_put(const char *record);
// NULL if there is no such record here. The caller frees it.
json *unit_store_get(const char *name);
const char *unit_store_folder(void);
