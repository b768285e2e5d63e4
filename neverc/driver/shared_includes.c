#include "driver/shared_includes.h"

#include "driver/termination.h"
#include "engine/shared_includes.h"
#include "host/caching.h"
#include "host/interfaces.h"
#include "host/loader.h"
#include "host/phases.h"
#include "host/receipt.h"
#include "host/task.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// They would show a stand-in, or a command that is not the source's own.
static const char *const TELLING_SLOTS[] = {"PREP.*", "DRIVER.*",
                                            "SOURCE_LOCATION.GetIncludeLocation", NULL};
// What plugins may call before there is a source. Any other slot could concern the wrong one.
// clang-format off
static const char *const SLOTS_FOR_ANY_SOURCE[] = {
    "*.Register*", "CORE.*Interface", "CORE.GetLastError", "CORE.*Handle*", "CORE.Allocate",
    "CORE.*Results", "CORE.GetOption*", "CORE.?etState", "CORE.GetPluginId", "CORE.GetTaskKind",
    "CORE.GetTaskId", "CORE.CheckCancelled", "CORE.DependOn", "CORE.GetTargetTriple",
    "CORE.GetCpu", "CORE.GetFeatures", "CORE.GetObjectFormat", "IO.ReadFile", "IO.FileExists", NULL};
// clang-format on

static const char *const CLASHING_OPTIONS[] = {
    "-include-pch", "-fmodules", "-fmodule-file=", "-dependency-file", "-analyze", "-verify", "-H",
    "-v",           NULL};

static int channel;
static unsigned capacity;
static bool has_waited, has_source, differs, is_barred;

void shared_includes_begin(void) {
  const char *setting = environment_take("NEVERC_SHARED_INCLUDES");
  char *rest = NULL;
  channel = setting ? (int)strtol(setting, &rest, 10) : 0;
  capacity = setting ? strtoul(rest, NULL, 10) : 0;
}

unsigned shared_includes_capacity(void) {
  return capacity;
}

void shared_includes_on_difference(void) {
  differs = true;
}

// A unit is compiled again if it differs, so its plugins must have no effect that would double.
static bool plugins_allow(void) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (phase != PHASE_SEMA_ANALYZE || each->when != NEVERC_WHEN_AFTER)
        return false;
  return !is_barred && !caching_why_not_replayed() &&
         !(caching_code_traits(NULL) & CODE_USES_FILES);
}

static bool matches_any(const char *const *patterns, const char *table, const char *slot) {
  g_autofree char *name = g_strconcat(table, ".", slot, NULL);
  for (; *patterns; patterns++)
    if (g_pattern_match_simple(*patterns, name))
      return true;
  return false;
}

static bool any_was_called(const char *const *patterns, bool that_matches) {
  for (const interface *const *table = host_interfaces; *table; table++) {
    g_auto(GStrv) slots = g_strsplit((*table)->slot_names, " ", 0);
    for (size_t i = 0; slots[i]; i++)
      if ((*table)->called[i] && matches_any(patterns, (*table)->name, slots[i]) == that_matches)
        return true;
  }
  return false;
}

bool shared_includes_accept(const struct job *job) {
  return !capacity || (job->kind == JOB_COMPILE && invocation.jobs->len == 1 &&
                       options_have(job->options, "-fsyntax-only") &&
                       g_strcmp0(options_value(job->options, "-x"), "c") == 0 &&
                       !options_have_any(job->options, CLASHING_OPTIONS) && plugins_allow());
}

// A child would lack them. The bridge's own only serves Ctrl-C, which ends a child at once.
static bool plugins_have_threads(void) {
  g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
  size_t count = 0;
  while (threads && g_dir_read_name(threads))
    count++;
  return count != (python_bridge ? 2 : 1);
}

// Without an end hook, since this process has checked nothing.
[[noreturn]] static void leave(void) {
  _exit(EXIT_SUCCESS);
}

// No more than one request is ever waiting, so none is read too early.
static GString *read_request(void) {
  GString *request = g_string_new("");
  for (size_t texts = 0; texts < 3;) {
    char bytes[4096];
    ssize_t size = read(channel, bytes, sizeof bytes);
    if (size <= 0)
      leave();
    g_string_append_len(request, bytes, size);
    for (ssize_t i = 0; i < size; i++)
      texts += bytes[i] == '\0';
  }
  return request;
}

static void replace_argument(GArray *arguments, const char *old, const char *new) {
  for (guint i = 0; i < arguments->len; i++)
    if (g_str_equal(argument_at(arguments, i)->value, old))
      argument_at(arguments, i)->value = new;
}

// Nothing is freed, since the task points into the old options.
static void adopt_source(const char *source) {
  struct job *job = job_current();
  const char *old = job->command.inputs[0];
  for (char **each = job->command.arguments + 1; *each; each++)
    if (g_str_equal(each[-1], "-main-file-name"))
      *each = g_path_get_basename(source);
    else if (g_str_equal(*each, old))
      *each = g_strdup(source);
  job->options = options_parse(job->engine.arguments, job->engine.argument_count, OPTIONS_COMPILER);
  replace_argument(invocation.arguments, old, source);
  replace_argument(invocation.compiler_arguments, old, source);
  current_task->name = job->command.inputs[0] = g_strdup(source);
  has_source = true;
}

static parse_step take_step(const GString *request) {
  const char *source = strchr(request->str, '\0') + 1;
  const char *last = strchr(source, '\0') + 1;
  termination_adopt_child();
  if (g_str_equal(request->str, "include"))
    return (parse_step){last, source, 0};
  adopt_source(source);
  return (parse_step){NULL, source, strtoul(last, NULL, 10)};
}

parse_step shared_includes_next_step(void) {
  if (!has_waited)
    is_barred = plugins_have_threads() || any_was_called(SLOTS_FOR_ANY_SOURCE, false);
  has_waited = true;
  if (!plugins_allow())
    leave();
  off_t printed = lseek(STDOUT_FILENO, 0, SEEK_END), reported = lseek(STDERR_FILENO, 0, SEEK_END);
  dprintf(channel, "ready\n");
  while (true) {
    g_autoptr(GString) request = read_request();
    if (g_str_equal(request->str, "leave") || ftruncate(STDOUT_FILENO, printed) != 0 ||
        ftruncate(STDERR_FILENO, reported) != 0)
      leave();
    pid_t child = fork();
    if (child == 0)
      return take_step(g_steal_pointer(&request));
    int status = 0;
    bool has_exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    dprintf(channel, "%d\n", has_exited ? WEXITSTATUS(status) : -1);
  }
}

void shared_includes_finish(void) {
  if (!plugins_allow() || (capacity && any_was_called(TELLING_SLOTS, true)))
    receipt_note("sharing", "barred");
  else if (has_source && !differs)
    receipt_note("sharing", "exact");
  else if (!invocation.jobs)
    receipt_note("sharing", "allowed");
}
