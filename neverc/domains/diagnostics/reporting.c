// DIAGNOSTICS: a plugin's rules, and its diagnostics with ranges, notes and fix-its.
#include "domains/diagnostics/rewrite.h"
#include "host/diagnostics.h"
#include "host/rules.h"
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

// `head` has the level, the message and the code or rule.
static NevercStatus report(scope_ref scope, diagnostic head, any_ref at, handle_list ranges,
                           note_list notes, fix_it_list fixits) {
  if (head.level < SEVERITY_REMARK)
    return bad_argument("severity", "remark, warning, error or fatal", "%s",
                        head.level == SEVERITY_NOTE ? "note; pass those in 'notes'" : "ignored");
  // Every argument is checked before anything is shown.
  head.plugin_id = scope->plugin->descriptor.Id;
  TRY(describe(&head, head.message, at, (NevercFixItList){fixits.items, fixits.count}));
  TRY(underline(&head, ranges));
  diagnostic *below = result_alloc(notes.count * sizeof *below);
  for (size_t i = 0; i < notes.count; i++) {
    const NevercNote *note = &notes.items[i];
    TRY(describe(&below[i], note->Message, unseal_any(note->At), note->Fixits));
  }
  if (report_finding(head))
    for (size_t i = 0; i < notes.count; i++)
      report_diagnostic(SEVERITY_NOTE, scope->plugin, head.code, below[i].message, &below[i].place,
                        &below[i].details);
  return diagnostics_overflowed() ? core_check_cancelled(scope) : OK;
}

NevercStatus diagnostics_report(scope_ref scope, NevercSeverity level, const char *message,
                                uint32_t code, any_ref at, handle_list ranges, note_list notes,
                                fix_it_list fixits) {
  diagnostic head = {.level = level, .message = message, .code = code};
  return report(scope, head, at, ranges, notes, fixits);
}

NevercStatus diagnostics_register_rule(scope_ref context, const NevercRuleDescriptor *descriptor) {
  return rule_register(context->plugin, descriptor);
}

NevercStatus diagnostics_report_under_rule(scope_ref scope, NevercSeverity level,
                                           const char *message, const char *name, any_ref at,
                                           handle_list ranges, note_list notes,
                                           fix_it_list fixits) {
  if (level == NEVERC_SEVERITY_FATAL)
    return bad_argument("severity", "remark, warning or error under a rule", "fatal");
  diagnostic head = {.level = level, .message = message};
  TRY(rule_look_up(scope->plugin, name, &head.rule));
  return report(scope, head, at, ranges, notes, fixits);
}
