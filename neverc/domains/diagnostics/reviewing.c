// DIAGNOSTICS: the phase diagnostic.emit, and reading and changing a diagnostic there.
#include "domains/diagnostics/baseline.h"
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/line_filter.h"
#include "engine/diagnostic_events.h"
#include "host/plugin.h"
#include "host/rules.h"
#include "slots/core.h"
#include "slots/source.h"

static_assert((int)SEVERITY_NOTE == NEVERC_SEVERITY_NOTE &&
              (int)SEVERITY_FATAL == NEVERC_SEVERITY_FATAL);

struct review {
  diagnostic *report;
  bool is_note;
  char *reworded;
};

static const subject_type review_subject = {"a diagnostic"};

bool diagnostics_are_wanted(void) {
  return phase_active(PHASE_DIAGNOSTIC_EMIT) || findings_are_kept() || baseline_is_loaded() ||
         line_filter_is_loaded();
}

static NevercHandle seal_subject(const phase_event *event, bool) {
  return NEVERC_ANY(seal_diagnostic(event->subject));
}

static char *show_to_plugins(diagnostic *report) {
  // Each plugin can report once from within a review. Deeper nesting is the host's error that it
  // cannot enter a plugin again, and reviewing that would recurse without end.
  static thread_local size_t depth;
  if (!phase_active(PHASE_DIAGNOSTIC_EMIT) || scope_halted() || depth > plugin_count())
    return NULL;
  struct review self = {.report = report, .is_note = report->level == SEVERITY_NOTE};
  phase_event event = {.phase = PHASE_DIAGNOSTIC_EMIT,
                       .type = &review_subject,
                       .subject = &self,
                       .label = report->plugin_id ?: report->option ?: "",
                       .handle = seal_subject,
                       .skip_callers = true};
  depth++;
  phase_run(&event, NULL);
  depth--;
  return self.reworded;
}

// A baseline has messages as the plugins have left them, so it is asked after them.
char *diagnostic_review(diagnostic *report) {
  char *reworded = show_to_plugins(report);
  if (report->level > SEVERITY_NOTE && !report->is_hard_error &&
      (!line_filter_passes(report) || baseline_has(report)))
    report->level = SEVERITY_IGNORED;
  return reworded;
}

char *diagnostic_review_of_tool(diagnostic *report) {
  report->is_hard_error = report->level >= SEVERITY_ERROR;
  char *reworded = diagnostic_review(report);
  if (report->level != SEVERITY_IGNORED)
    findings_add(report);
  return reworded;
}

void diagnostic_locate(diagnostic_ref self, source_place *place) {
  *place = self->report->place;
}

NevercStatus diagnostics_get_diagnostic(scope_ref frame, diagnostic_ref *self) {
  return frame_subject(frame, &review_subject, (void *)self);
}

NevercStatus diagnostics_get_severity(diagnostic_ref self, NevercSeverity *level) {
  *level = self->report->level;
  return OK;
}

NevercStatus diagnostics_get_message(diagnostic_ref self, const char **message) {
  *message = result_string(self->report->message);
  return OK;
}

NevercStatus diagnostics_get_option(diagnostic_ref self, const char **option) {
  *option = self->report->option;
  return OK;
}

NevercStatus diagnostics_get_reporter(diagnostic_ref self, const char **id) {
  *id = self->report->plugin_id;
  return OK;
}

NevercStatus diagnostics_get_code(diagnostic_ref self, uint32_t *code) {
  *code = self->report->code;
  return OK;
}

NevercStatus diagnostics_get_rule(diagnostic_ref self, const char **name) {
  *name = self->report->rule ? self->report->rule->name : NULL;
  return OK;
}

NevercStatus diagnostics_get_location(diagnostic_ref self, source_location_ref *location) {
  *location = source_location_from_raw(place_location(&self->report->place));
  return OK;
}

static any_ref range_object(raw_range raw) {
  source_range_ref range = source_range_from_raw(raw);
  return range ? (any_ref){KIND_SOURCE_RANGE, (void *)range} : (any_ref){};
}

NevercStatus diagnostics_get_ranges(diagnostic_ref self, handle_list *ranges) {
  const diagnostic *report = self->report;
  raw_range own = {report->place.range_begin, report->place.range_end, true};
  for (size_t i = 0; i <= report->details.range_count; i++) {
    any_ref range = range_object(i ? report->details.ranges[i - 1] : own);
    if (range.kind)
      list_add(ranges, range);
  }
  return OK;
}

NevercStatus diagnostics_get_fix_its(diagnostic_ref self, fix_it_list *fixits) {
  const diagnostic_details *details = &self->report->details;
  for (size_t i = 0; i < details->fixit_count; i++) {
    const fixit *each = &details->fixits[i];
    any_ref range = range_object(each->range);
    if (range.kind)
      list_add(fixits, (NevercFixIt){seal_any(range), {each->text, each->size}});
  }
  return OK;
}

NevercStatus diagnostics_is_suppressible(diagnostic_ref self, bool *result) {
  *result = !self->report->is_hard_error;
  return OK;
}

NevercStatus diagnostics_set_severity(diagnostic_ref self, NevercSeverity level) {
  if (self->report->is_hard_error && level < MAX(self->report->level, SEVERITY_ERROR))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "the error \"%s\" cannot be lowered, since no correct output can follow it; see "
                "`is_suppressible`",
                self->report->message);
  if (level != NEVERC_SEVERITY_IGNORED && self->is_note != (level == NEVERC_SEVERITY_NOTE))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "a note stays a note, and no other diagnostic can become one");
  self->report->level = level;
  return OK;
}

NevercStatus diagnostics_suppress(diagnostic_ref self) {
  return diagnostics_set_severity(self, NEVERC_SEVERITY_IGNORED);
}

NevercStatus diagnostics_set_message(diagnostic_ref self, const char *message) {
  g_free(self->reworded);
  self->report->message = self->reworded = g_strdup(message);
  return OK;
}
