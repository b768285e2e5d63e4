// Telling build systems and compiler caches that a compile depends on its plugins.
#pragma once

#include "job/job.h"

// Before a job runs.
void dependencies_prepare(struct job *job);

// After its compiler has run: fires driver.dependencies and writes the depfile, and names the
// plugins' files in preprocessed output.
bool dependencies_write(struct job *job);

// Before the commit: adds to the depfile what plugins have imported or declared since.
bool dependencies_refresh(struct job *job);
