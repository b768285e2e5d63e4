// DIAGNOSTICS: the phase diagnostic.remark.
#include "engine/diagnostic_events.h"
#include "slots/core.h"

static const subject_type remark_subject = {"an optimisation remark"};

bool remarks_are_wanted(const char *pass) {
  if (!pass)
    return phase_active(PHASE_DIAGNOSTIC_REMARK);
  // These would have LLVM count the whole module's instructions after each pass on each function.
  return !g_str_equal(pass, "size-info") && phase_wants(PHASE_DIAGNOSTIC_REMARK, pass);
}

static NevercHandle seal_subject(const phase_event *event, bool) {
  return NEVERC_ANY(seal_optimization_remark(event->subject));
}

void remark_announce(remark *self) {
  phase_event event = {.phase = PHASE_DIAGNOSTIC_REMARK,
                       .type = &remark_subject,
                       .subject = self,
                       .label = self->pass,
                       .handle = seal_subject,
                       .skip_callers = true};
  if (current_task && !scope_halted())
    phase_run(&event, NULL);
}

void optimization_remark_locate(optimization_remark_ref self, source_place *place) {
  *place = self->place;
}

NevercStatus diagnostics_get_remark(scope_ref frame, optimization_remark_ref *self) {
  return frame_subject(frame, &remark_subject, (void *)self);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and fields.
#define REMARK_SLOT(slot, type, field)                                                             \
  NevercStatus diagnostics_get_remark_##slot(optimization_remark_ref self, type *result) {         \
    *result = self->field;                                                                         \
    return OK;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

REMARK_SLOT(kind, NevercName, kind)
REMARK_SLOT(pass, const char *, pass)
REMARK_SLOT(name, const char *, name)
REMARK_SLOT(function, const char *, place.symbol)
REMARK_SLOT(message, const char *, message)
REMARK_SLOT(file, const char *, place.file)
REMARK_SLOT(line, uint32_t, place.line)
REMARK_SLOT(column, uint32_t, place.column)

NevercStatus diagnostics_get_remark_arguments(optimization_remark_ref self,
                                              remark_argument_list *arguments) {
  // LLVM keeps the words between the named parts under this key.
  for (char **each = self->arguments; *each; each += 2)
    if (!g_str_equal(each[0], "String"))
      list_add(arguments, (NevercRemarkArgument){each[0], each[1]});
  return OK;
}
