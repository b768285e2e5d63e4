// What users say of plugins' findings: in settings files, options, pragmas and comments.
#pragma once

#include "engine/diagnostic.h"

// Gives a finding the level that they ask for, which may be SEVERITY_IGNORED.
void controls_apply(diagnostic *report);
