// The `.neverc-rules` files, which set the severity of named rules for a folder and those below it.
#pragma once

#include "host/rules.h"

// The severity that the files give the rule at this place. False if they do not mention it.
bool rule_settings_find(const rule *which, const source_place *place, severity *level);

// Every settings file that a finding in the current unit could depend on, present or not. It is the
// same under -E, where no finding is made. The caller frees the vector with g_strfreev.
char **rule_settings_files(void);
