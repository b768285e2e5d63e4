// The events of the driver's phases, and what their slots share.
#pragma once

#include "host/scope.h"

struct job;

phase_event driver_invocation_event(phase_id phase);
phase_event driver_job_event(phase_id phase, struct job *job);

NevercStatus driver_check_job_kind(const char *name);
const char *driver_job_kind(const struct job *job);
