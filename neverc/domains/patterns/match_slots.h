#pragma once

#include "domains/patterns/search.h"

// Warns of the match under its pattern's rule. Each template is null, or has been checked.
NevercStatus match_report(pattern_match *match, const char *message, const char *fix);
