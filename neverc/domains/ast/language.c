#include "domains/ast/language.h"

#include "host/phases.h"
#include "host/plugin.h"
#include "host/scope.h"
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
  // The option leaves out the callbacks of those phases alone.
  const phase_event *event = current_scope->event;
  bool has_option = event && phase_infos[event->phase].step == STEP_PARSE;
  return fail(
      NEVERC_STATUS_INVALID_STATE,
      "the syntax tree is an API for C, and '%s' is %s; name the plugin for C files only%s%s",
      current_task->name, foreign_language(), has_option ? ", or add --plugin-c-only=" : "",
      has_option ? current_scope->plugin->descriptor.Id : "");
}
