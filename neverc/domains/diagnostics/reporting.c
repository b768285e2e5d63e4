// DIAGNOSTICS: a plugin's diagnostic with ranges, notes and fix-its.
#include "domains/diagnostics/rewrite.h"
#include "host/diagnostics.h"
#include "slots/core.h"

static NevercStatus describe(diagnostic *self, const char *message, any_ref at,
                             NevercFixItList fixits) {
  fixit *in_file = NULL;
  TRY(handle_locate(at, "at", &self->place));
  TRY(source_fixits(fixits, "fixits", &in_file));
  self->message = message;
  self->details.fixits = in_file;
  self->details.fixit_count = in_file ? fixits.Count : 0;
  return OK;
}

static NevercStatus underline(diagnostic *self, handle_list objects) {
  raw_range *ranges = result_alloc(objects.count * sizeof *ranges);
  self->details.ranges = ranges;
  for (size_t i = 0; i < objects.count; i++) {
    raw_range *next = &ranges[self->details.range_count];
    TRY(source_extent(objects.items[i], "ranges", next));
    self->details.range_count += next->begin && next->end;
  }
  return OK;
}

NevercStatus diagnostics_report(scope_ref scope, NevercSeverity level, const char *message,
                                uint32_t code, any_ref at, handle_list ranges, note_list notes,
                                fix_it_list fixits) {
  if (level < NEVERC_SEVERITY_REMARK)
    return bad_argument("severity", "remark, warning, error or fatal", "%s",
                        level == NEVERC_SEVERITY_NOTE ? "note; pass those in 'notes'" : "ignored");
  // Every argument is checked before anything is shown.
  diagnostic *all = result_alloc((notes.count + 1) * sizeof *all);
  TRY(describe(all, message, at, (NevercFixItList){fixits.items, fixits.count}));
  TRY(underline(all, ranges));
  for (size_t i = 0; i < notes.count; i++) {
    const NevercNote *note = &notes.items[i];
    TRY(describe(&all[i + 1], note->Message, unseal_any(note->At), note->Fixits));
  }
  if (report_diagnostic(level, scope->plugin, code, message, &all->place, &all->details))
    for (const diagnostic *note = all + 1; note <= all + notes.count; note++)
      report_diagnostic(SEVERITY_NOTE, scope->plugin, code, note->message, &note->place,
                        &note->details);
  return diagnostics_overflowed() ? core_check_cancelled(scope) : OK;
}
