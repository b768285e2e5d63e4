#include "host/tracing.h"

#include "engine/host.h"
#include "host/plugin.h"
#include "host/scope.h"

#include <stdio.h>
#include <time.h>

bool trace_phases, report_plugin_time;

typedef struct total {
  const plugin *plugin;
  const char *place;
  int64_t nanoseconds;
  size_t calls;
} total;

static GArray *totals;
G_LOCK_DEFINE_STATIC(totals);

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * G_GINT64_CONSTANT(1000000000)) + time.tv_nsec;
}

void tracing_pause(scope *call) {
  if (report_plugin_time && call && !call->suspended)
    call->timer.spent += now() - call->timer.resumed;
}

void tracing_resume(scope *call) {
  if (report_plugin_time && call && !call->suspended)
    call->timer.resumed = now();
}

static void print_trace(const scope *call) {
  static const char *const roles[] = {"observer", "editor", "interceptor", "provider", "hook"};
  int depth = 0;
  for (const scope *outer = call->outer; outer; outer = outer->outer)
    depth++;
  const char *label = call->event ? call->event->label : NULL;
  g_autofree char *detail = label ? g_strdup_printf(" (%s)", label) : g_strdup("");
  (void)fprintf(stderr, "neverc: trace: %*s%s%s %s: %s %s\n", 2 * depth, "", scope_place(call),
                detail, scope_moment(call), roles[call->role], call->plugin->descriptor.Id);
}

void tracing_enter(scope *call) {
  if (trace_phases)
    print_trace(call);
  call->timer.timeline_entry =
      engine_timeline_begin(call->plugin->descriptor.Id, scope_place(call));
  tracing_pause(call->outer);
  tracing_resume(call);
}

static total *total_for(const plugin *owner, const char *place) {
  if (!totals)
    totals = g_array_new(false, false, sizeof(total));
  for (size_t i = 0; i < totals->len; i++) {
    total *each = &g_array_index(totals, total, i);
    if (each->plugin == owner && each->place == place)
      return each;
  }
  g_array_append_vals(totals, &(total){owner, place, 0, 0}, 1);
  return &g_array_index(totals, total, totals->len - 1);
}

void tracing_leave(scope *call) {
  if (call->timer.timeline_entry)
    engine_timeline_end(call->timer.timeline_entry);
  if (!report_plugin_time)
    return;
  tracing_pause(call);
  G_LOCK(totals);
  total *sum = total_for(call->plugin, scope_place(call));
  sum->nanoseconds += call->timer.spent;
  sum->calls++;
  G_UNLOCK(totals);
  tracing_resume(call->outer);
}

static int longest_first(const void *left, const void *right) {
  int64_t difference = ((const total *)right)->nanoseconds - ((const total *)left)->nanoseconds;
  return (difference > 0) - (difference < 0);
}

void tracing_print_report(void) {
  if (!totals)
    return;
  g_array_sort(totals, longest_first);
  (void)fprintf(stderr, "%12s %10s  %s\n", "time (ms)", "calls", "plugin and phase");
  for (size_t i = 0; i < totals->len; i++) {
    const total *each = &g_array_index(totals, total, i);
    (void)fprintf(stderr, "%12.3f %10zu  %s %s\n", (double)each->nanoseconds / 1e6, each->calls,
                  each->plugin->descriptor.Id, each->place);
  }
}
