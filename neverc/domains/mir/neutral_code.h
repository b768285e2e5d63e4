// Machine code that a plugin can ask for in the same words on every target.
#pragma once

#include "domains/mir/subject.h"

// The class that has each general register once.
NevercStatus mir_general_class(const mir_subject *subject, unsigned *class);
