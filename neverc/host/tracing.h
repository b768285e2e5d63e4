// Shows plugin authors their callbacks: --trace-phases, --plugin-time-report and -ftime-trace.
#pragma once

#include <stdint.h>

typedef struct callback_timer {
  // When the callback last began to run, and how long it had run before. In nanoseconds.
  int64_t resumed, spent;
  void *timeline_entry;
} callback_timer;

extern bool trace_phases, report_plugin_time;

struct scope;
// Time spent in a nested callback or a continuation does not count as the outer callback's.
void tracing_enter(struct scope *call);
void tracing_leave(struct scope *call);
void tracing_pause(struct scope *call);
void tracing_resume(struct scope *call);
void tracing_print_report(void);
