#include "domains/ast/language.h"

#include "host/task.h"
#include "job/job.h"
#include "job/language.h"

static const char *foreign_language(void) {
  return job_current() ? job_foreign_language(job_current()) : NULL;
}

bool ast_is_foreign(void) {
  return foreign_language() != NULL;
}

NevercStatus ast_require_c(void) {
  if (!ast_is_foreign())
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "the syntax tree is an API for C, and '%s' is %s; name the plugin for C files only",
              current_task->name, foreign_language());
}
