// Makes a function safe from inserted code that uses the stack.
#pragma once

#include "domains/mir/journal.h"

// Whether the function, whose frame is laid out, keeps data below the stack pointer.
bool mir_uses_red_zone(const mir_subject *subject);

// For all the steps of a callback, since one transaction may push what the next one pops. What it
// changes cannot be undone.
NevercStatus mir_protect_stack(mir_subject *subject, const GArray *steps);
