#include "driver/termination.h"

#include "domains/diagnostics/finding_options.h"
#include "driver/heap.h"
#include "driver/jobserver.h"
#include "driver/scheduler.h"
#include "engine/exhaustion.h"
#include "engine/process.h"
#include "host/abandonment.h"
#include "host/session.h"
#include "job/command.h"
#include "job/job.h"
#include "job/report.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = {SIGHUP,  SIGINT,  SIGTERM, SIGQUIT,
                                   SIGPIPE, SIGXCPU, SIGUSR2, SIGALRM};
static const int CRASH_SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

enum { GRACE_SECONDS = 2, CRASH_REPORT_SECONDS = 10 };

// A process that a plugin forks inherits the handlers, but the outputs are not its own.
static pid_t compiler_pid;

static void clean_up(void) {
  if (getpid() != compiler_pid)
    return;
  command_stop();
  engine_remove_temporary_files();
  outputs_discard_all();
  jobserver_release_all();
}

static void reraise(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void on_stop(int number) {
  clean_up();
  reraise(number);
}

// The first Ctrl-C cancels the session, so that plugins can end in order. If the process is
// still running after the grace period, the timer sends a second SIGINT, which ends it.
static timer_t grace_timer;
static atomic_bool interrupted;

static void on_interrupt(int number) {
  if (getpid() != compiler_pid || atomic_exchange(&interrupted, true)) {
    on_stop(number);
    return;
  }
  int saved = errno;
  session_interrupt();
  timer_settime(grace_timer, 0, &(struct itimerspec){.it_value.tv_sec = GRACE_SECONDS}, NULL);
  errno = saved;
}

// As under `2>&1 | head`. LLD writes its map only after the errors that the map explains.
static bool is_unheard_link(void) {
  struct pollfd console = {.fd = STDERR_FILENO};
  return job_current() && job_links(job_current()) && poll(&console, 1, 0) > 0;
}

// A plugin that writes to a closed pipe of its own expects an error, not the end of the process.
static void on_broken_pipe(int number) {
  const char *plugin = NULL;
  const char *place = NULL;
  if (!session_running_callback(&plugin, &place) && !is_unheard_link())
    on_stop(number);
}

static void write_stderr(const char *text) {
  write(STDERR_FILENO, text, strlen(text));
}

// A job on a thread has its diagnostics held back, and they may explain what happened.
static void show_held_diagnostics(const struct job *job) {
  if (!job || job->engine.console == STDERR_FILENO)
    return;
  char bytes[4096];
  ssize_t size = 0;
  for (off_t at = 0; (size = pread(job->engine.console, bytes, sizeof bytes, at)) > 0; at += size)
    write(STDERR_FILENO, bytes, size);
}

static void note_running_plugin(void) {
  const char *plugin = NULL;
  const char *place = NULL;
  if (!session_running_callback(&plugin, &place))
    return;
  write_stderr("neverc: note: this happened inside plugin '");
  write_stderr(plugin);
  write_stderr("', at ");
  write_stderr(place);
  write_stderr("\n");
}

void termination_on_exhaustion(const char *resource) {
  static atomic_bool claimed;
  // The first thread to come here ends the process.
  while (atomic_exchange(&claimed, true))
    pause();
  clean_up();
  show_held_diagnostics(job_current());
  write_stderr("neverc: error: out of ");
  write_stderr(resource);
  write_stderr("\n");
  note_running_plugin();
  _exit(EXIT_FAILURE);
}

static void on_glib_message(const char *domain, GLogLevelFlags level, const char *text,
                            void *data) {
  if ((level & G_LOG_LEVEL_ERROR) && strstr(text, " allocat"))
    termination_on_exhaustion("memory");
  g_log_default_handler(domain, level, text, data);
}

static void on_crash(int number) {
  // A stack that cannot grow, or an allocation that nobody checked.
  if (heap_is_exhausted())
    termination_on_exhaustion("memory");
  clean_up();
  const struct job *job = job_current();
  show_held_diagnostics(job);
  write_stderr("neverc: error: the compiler crashed: ");
  write_stderr(sigdescr_np(number));
  write_stderr("\n");
  note_running_plugin();
  if (job) {
    write_stderr("neverc: note: the job was:");
    for (char **argument = job->command.arguments; *argument; argument++) {
      write_stderr(" ");
      write_stderr(*argument);
    }
    write_stderr("\n");
  }
  // The rest is not safe in a damaged process, so it gets a deadline.
  alarm(CRASH_REPORT_SECONDS);
  engine_print_crash_context();
  reraise(number);
}

static void on_fatal_error(const char *reason) {
  show_held_diagnostics(job_current());
  const struct output *unwritten = output_that_failed();
  if (unwritten && g_str_has_prefix(reason, "IO failure"))
    print_error(STDERR_FILENO, "cannot write '%s': %s", unwritten->path, g_strerror(errno));
  else
    print_error(STDERR_FILENO, "%s", reason);
  note_running_plugin();
  if (getpid() == compiler_pid) {
    abandon_session();
    fflush(NULL);
  }
  clean_up();
  if (getpid() == compiler_pid && !finding_options_write_sarif(false))
    outputs_discard_all();
  _exit(EXIT_FAILURE);
}

// The compiler itself ends with _exit(). So exit() comes from a plugin or a library, and leaves the
// work unfinished whatever its status.
static void on_foreign_exit(int status, [[maybe_unused]] void *data) {
  clean_up();
  const char *plugin = NULL;
  const char *place = NULL;
  if (getpid() == compiler_pid && session_running_callback(&plugin, &place)) {
    print_error(STDERR_FILENO, "plugin '%s' called exit(%d) at %s", plugin, status, place);
    fflush(NULL);
    _exit(EXIT_FAILURE);
  }
}

static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
  sigaction(number, &action, NULL);
}

static void handle_unless_ignored(int number, void (*handler)(int)) {
  struct sigaction current;
  if (sigaction(number, NULL, &current) == 0 && current.sa_handler != SIG_IGN)
    handle(number, handler);
}

static void enlarge_stack(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= JOB_STACK_SIZE)
    return;
  limit.rlim_cur = MIN(limit.rlim_max, JOB_STACK_SIZE);
  setrlimit(RLIMIT_STACK, &limit);
}

void termination_install(void) {
  compiler_pid = getpid();
  enlarge_stack();
  // What the parent ignores stays ignored, as under nohup.
  struct sigaction inherited[G_N_ELEMENTS(STOP_SIGNALS)];
  for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
    sigaction(STOP_SIGNALS[i], NULL, &inherited[i]);
  engine_initialize(on_fatal_error);
  engine_watch_for_exhaustion();
  g_log_set_default_handler(on_glib_message, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
    handle(STOP_SIGNALS[i], inherited[i].sa_handler == SIG_IGN ? SIG_IGN : on_stop);
  handle_unless_ignored(SIGPIPE, on_broken_pipe);
  for (size_t i = 0; i < G_N_ELEMENTS(CRASH_SIGNALS); i++)
    handle(CRASH_SIGNALS[i], on_crash);
  // Passing the limit on file sizes then fails like a full disk.
  handle(SIGXFSZ, SIG_IGN);
  on_exit(on_foreign_exit, NULL);
}

void termination_defer_to_plugins(void) {
  struct sigevent expiry = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT};
  if (timer_create(CLOCK_MONOTONIC, &expiry, &grace_timer) == 0)
    handle_unless_ignored(SIGINT, on_interrupt);
}

void *termination_guard_thread(void) {
  enum { SIZE = 128 << 10 };
  stack_t stack = {.ss_sp = g_malloc(SIZE), .ss_size = SIZE};
  sigaltstack(&stack, NULL);
  return stack.ss_sp;
}

void termination_release_thread(void) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

void termination_adopt_child(void) {
  compiler_pid = getpid();
  handle_unless_ignored(SIGINT, on_stop);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void termination_exit(bool succeeded) {
  if (!engine_flush_output() || fflush(NULL) != 0)
    succeeded = print_error(STDERR_FILENO, "cannot write to standard output");
  if (interrupted)
    on_stop(SIGINT);
  outputs_remove_scratch();
  _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
