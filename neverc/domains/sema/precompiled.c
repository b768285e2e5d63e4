// No editing phase fires for what was precompiled, so the plugins must have edited it then.
#include "engine/precompiled.h"

#include "job/obstacles.h"
#include "job/steps.h"

char *precompiled_records(void) {
  return edit_records_of_all(edits_front_end, "", "\n");
}

void precompiled_on_use(const char *path, const char *records, bool is_system) {
  if (!job_only_checks(job_current()))
    obstacle_meet(is_system ? OBSTACLE_PRECOMPILED_SYSTEM_HEADER : OBSTACLE_PRECOMPILED_HEADER,
                  (encounter){.name = path, .records = records});
}
