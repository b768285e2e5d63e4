#include "host/diagnostics.h"

#include "engine/diagnostic_events.h"
#include "host/plugin.h"
#include "host/rules.h"
#include "host/session.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

// For each task, and for the session outside its tasks.
enum { MAX_DIAGNOSTICS = 100000 };

static diagnostic_hooks hooks;
static bool ignoring_warnings, warnings_fail;
static atomic_bool failed;
static size_t session_diagnostic_count;

void diagnostics_set_hooks(diagnostic_hooks given) {
  hooks = given;
}

void diagnostics_record(const diagnostic *report) {
  hooks.record(report);
}

void diagnostics_configure(bool ignore_warnings, bool warnings_are_errors) {
  ignoring_warnings = ignore_warnings;
  warnings_fail = warnings_are_errors;
}

bool diagnostics_session_failed(void) {
  return failed;
}

severity diagnostic_level(const diagnostic *report, bool ignore_warnings,
                          bool warnings_are_errors) {
  if (report->level != SEVERITY_WARNING || report->level_is_final)
    return report->level;
  if (ignore_warnings)
    return SEVERITY_IGNORED;
  return warnings_are_errors ? SEVERITY_ERROR : SEVERITY_WARNING;
}

const char *severity_name(severity level) {
  static const char *const NAMES[] = {"", "note", "remark", "warning", "error", "fatal error"};
  return NAMES[level];
}

severity diagnostics_configured_level(const diagnostic *report) {
  return diagnostic_level(report, ignoring_warnings, warnings_fail);
}

severity diagnostics_print(int file, const diagnostic *report) {
  severity level = diagnostics_configured_level(report);
  if (level == SEVERITY_IGNORED)
    return level;
  const source_place *place = &report->place;
  g_autofree char *origin =
      place->file ? g_strdup_printf("%s:%u:%u", place->file, place->line, place->column) : NULL;
  dprintf(file, "%s: %s: %s\n", origin ?: "neverc", severity_name(level), report->text);
  return level;
}

char *diagnostic_tag(const diagnostic *report) {
  if (report->rule)
    return g_strdup(report->rule->tag);
  return report->plugin_id && report->code
             ? g_strdup_printf("%s:%u", report->plugin_id, report->code)
             : g_strdup(report->plugin_id);
}

// The tag ends the first line, where tools look for it, also when a traceback follows.
static char *tagged(const diagnostic *report) {
  const char *message = report->message;
  if (!report->plugin_id || report->level == SEVERITY_NOTE)
    return g_strdup(message);
  g_autofree char *tag = diagnostic_tag(report);
  int first_line = (int)strcspn(message, "\n");
  return g_strdup_printf("%.*s [%s]%s", first_line, message, tag, message + first_line);
}

// Plugins see the level after `-w` and `-Werror`. If they change it, those do not apply again.
static char *review(diagnostic *report) {
  diagnostic seen = *report;
  severity offered = seen.level = diagnostics_configured_level(report);
  char *reworded = offered == SEVERITY_IGNORED ? NULL : hooks.review(&seen);
  if (seen.level != offered) {
    report->level = seen.level;
    report->level_is_final = true;
  }
  report->message = seen.message;
  return reworded;
}

static bool deliver(diagnostic report) {
  g_autofree char *reworded = review(&report);
  if (report.level == SEVERITY_IGNORED)
    return false;
  g_autofree char *text = tagged(&report);
  report.text = text;
  task *owner = current_task;
  severity level = owner && owner->sink ? owner->sink(owner->sink_data, &report)
                                        : diagnostics_print(STDERR_FILENO, &report);
  // An error counts even if the sink holds it back, as Clang's does past its error limit.
  if (MAX(level, report.level) >= SEVERITY_ERROR) {
    if (owner)
      owner->failed = true;
    else
      failed = true;
  }
  if (report.level == SEVERITY_FATAL)
    session_cancel();
  report.level = level;
  if (level != SEVERITY_IGNORED)
    diagnostics_record(&report);
  return level != SEVERITY_IGNORED;
}

static bool deliver_within_limit(diagnostic report) {
  size_t *count = current_task ? &current_task->diagnostic_count : &session_diagnostic_count;
  if (++*count <= MAX_DIAGNOSTICS)
    return deliver(report);
  if (*count > MAX_DIAGNOSTICS + 1)
    return false;
  g_autofree char *refusal = g_strdup_printf("more than %d plugin diagnostics", MAX_DIAGNOSTICS);
  report.message = refusal;
  report.level = SEVERITY_FATAL;
  report.is_hard_error = true;
  report.details = (diagnostic_details){};
  deliver(report);
  return false;
}

bool report_diagnostic(severity level, const plugin *source, uint32_t code, const char *message,
                       const source_place *place, const diagnostic_details *details) {
  return deliver_within_limit((diagnostic){.level = level,
                                           .message = message,
                                           .place = place ? *place : (source_place){},
                                           .details = details ? *details : (diagnostic_details){},
                                           .plugin_id = source ? source->descriptor.Id : NULL,
                                           .code = code,
                                           .is_hard_error = level >= SEVERITY_ERROR});
}

bool report_finding(diagnostic report) {
  // An error without a rule may mean that the plugin has left its work undone.
  report.is_hard_error = report.level >= SEVERITY_ERROR && !report.rule;
  if (!report.is_hard_error)
    hooks.control(&report);
  // One that is off still counts, for the limit and for caches that would skip the work behind it.
  return deliver_within_limit(report);
}

bool report_step(const plugin *source, const char *message, const source_place *place) {
  return deliver_within_limit((diagnostic){.level = SEVERITY_NOTE,
                                           .message = message,
                                           .place = *place,
                                           .plugin_id = source->descriptor.Id,
                                           .is_step = true});
}

bool report_plugin_failure(const plugin *source, const char *message) {
  return deliver_within_limit((diagnostic){.level = SEVERITY_ERROR,
                                           .message = message,
                                           .plugin_id = source->descriptor.Id,
                                           .is_hard_error = true,
                                           .is_failure = true});
}

bool diagnostics_overflowed(void) {
  return (current_task ? current_task->diagnostic_count : session_diagnostic_count) >
         MAX_DIAGNOSTICS;
}

__attribute__((format(printf, 2, 0))) static void report_own(severity level, const char *format,
                                                             va_list arguments) {
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  report_diagnostic(level, NULL, 0, message, NULL, NULL);
}

bool report_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_own(SEVERITY_ERROR, format, arguments);
  va_end(arguments);
  return false;
}

void report_warning(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_own(SEVERITY_WARNING, format, arguments);
  va_end(arguments);
}
