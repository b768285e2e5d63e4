// Asking Clang's driver what to do for a list of arguments, which holds none of the plugins'.
#pragma once

#include "engine/plan.h"

// The plan to carry out. Making it answers options such as --version, and prints errors.
struct plan *plan_make(const GArray *arguments);

// A plan to look at, made without printing or leaving anything. Free it with engine_plan_free.
struct plan *plan_preview(const GArray *arguments);

// An array of struct job.
GPtrArray *plan_jobs(const struct plan *plan);

// An output of these jobs that is one of their source files, as after `-o main.c`, or NULL.
const char *plan_overwritten_source(const GPtrArray *jobs);
