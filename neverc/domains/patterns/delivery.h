// Running a plugin's patterns over a unit.
#pragma once

#include "host/phases.h"

// The `run` of a subscription to sema.analyze whose data is a GPtrArray of patterns.
bool patterns_deliver(const subscription *self, phase_event *event);
