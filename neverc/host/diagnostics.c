#include "host/diagnostics.h"

#include "host/plugin.h"
#include "host/session.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

// For each task, and for the session outside its tasks.
enum { MAX_DIAGNOSTICS = 100000 };

static bool ignoring_warnings, warnings_fail;
static atomic_bool failed;
static size_t session_diagnostic_count;

void diagnostics_configure(bool ignore_warnings, bool warnings_are_errors) {
  ignoring_warnings = ignore_warnings;
  warnings_fail = warnings_are_errors;
}

bool diagnostics_session_failed(void) {
  return failed;
}

severity diagnostics_print(int file, const diagnostic *report) {
  static const char *const names[] = {"", "note", "remark", "warning", "error", "fatal error"};
  severity level = report->level;
  if (level == SEVERITY_WARNING && ignoring_warnings)
    return SEVERITY_IGNORED;
  if (level == SEVERITY_WARNING && warnings_fail)
    level = SEVERITY_ERROR;
  const source_place *place = &report->place;
  g_autofree char *origin =
      place->file ? g_strdup_printf("%s:%u:%u", place->file, place->line, place->column) : NULL;
  dprintf(file, "%s: %s: %s\n", origin ?: "neverc", names[level], report->text);
  return level;
}

// The tag ends the first line, where tools look for it, also when a traceback follows.
static char *tagged(const char *message, const plugin *source, uint32_t code) {
  if (!source)
    return g_strdup(message);
  g_autofree char *suffix = code ? g_strdup_printf(":%u", code) : NULL;
  int first_line = (int)strcspn(message, "\n");
  return g_strdup_printf("%.*s [%s%s]%s", first_line, message, source->descriptor.Id, suffix ?: "",
                         message + first_line);
}

static void deliver(const diagnostic *report) {
  task *owner = current_task;
  severity level = owner && owner->sink ? owner->sink(owner->sink_data, report)
                                        : diagnostics_print(STDERR_FILENO, report);
  // An error counts even if the sink holds it back, as Clang's does past its error limit.
  if (MAX(level, report->level) >= SEVERITY_ERROR) {
    if (owner)
      owner->failed = true;
    else
      failed = true;
  }
  if (report->level == SEVERITY_FATAL)
    session_cancel();
}

void report_diagnostic(severity level, const plugin *source, uint32_t code, const char *message,
                       const source_place *place, const void *details) {
  size_t *count = current_task ? &current_task->diagnostic_count : &session_diagnostic_count;
  if (++*count > MAX_DIAGNOSTICS + 1)
    return;
  g_autofree char *refusal = NULL;
  if (*count > MAX_DIAGNOSTICS) {
    refusal = g_strdup_printf("more than %d plugin diagnostics", MAX_DIAGNOSTICS);
    message = refusal;
    level = SEVERITY_FATAL;
    details = NULL;
  }
  g_autofree char *text = tagged(message, source, code);
  const char *id = source ? source->descriptor.Id : NULL;
  deliver(&(diagnostic){level, text, place ? *place : (source_place){}, id, code, details});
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
