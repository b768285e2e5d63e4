#include "driver/termination.h"

#include "driver/command.h"
#include "driver/job.h"
#include "driver/jobserver.h"
#include "driver/report.h"
#include "driver/scheduler.h"
#include "engine/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = {SIGHUP,  SIGINT,  SIGTERM, SIGQUIT,
                                   SIGPIPE, SIGXCPU, SIGUSR2, SIGALRM};
static const int CRASH_SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

// A process that a plugin forks inherits the handlers, but the outputs are not its own.
static pid_t owner;

static void abandon_work(void) {
  if (getpid() != owner)
    return;
  command_stop();
  engine_remove_temporary_files();
  outputs_discard_all();
  jobserver_release_all();
}

static void die_of(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void on_stop(int number) {
  abandon_work();
  die_of(number);
}

static void say(const char *text) {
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

static void on_crash(int number) {
  abandon_work();
  const struct job *job = job_current();
  show_held_diagnostics(job);
  say("neverc: error: the compiler crashed: ");
  say(sigdescr_np(number));
  say("\n");
  if (job) {
    say("neverc: note: the job was:");
    for (char **argument = job->command.arguments; *argument; argument++) {
      say(" ");
      say(*argument);
    }
    say("\n");
  }
  // The rest is not safe in a damaged process, so it gets a deadline.
  alarm(10);
  engine_print_crash_context();
  die_of(number);
}

static void on_fatal_error(const char *reason) {
  show_held_diagnostics(job_current());
  print_error(STDERR_FILENO, "%s", reason);
  abandon_work();
  _exit(EXIT_FAILURE);
}

static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigaction(number, &action, nullptr);
}

static void enlarge_stack(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= JOB_STACK_SIZE)
    return;
  limit.rlim_cur = MIN(limit.rlim_max, JOB_STACK_SIZE);
  setrlimit(RLIMIT_STACK, &limit);
}

void termination_install(void) {
  owner = getpid();
  enlarge_stack();
  // What the parent ignores stays ignored, as under nohup.
  struct sigaction inherited[G_N_ELEMENTS(STOP_SIGNALS)];
  for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
    sigaction(STOP_SIGNALS[i], nullptr, &inherited[i]);
  engine_initialize(on_fatal_error);
  for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
    handle(STOP_SIGNALS[i], inherited[i].sa_handler == SIG_IGN ? SIG_IGN : on_stop);
  for (size_t i = 0; i < G_N_ELEMENTS(CRASH_SIGNALS); i++)
    handle(CRASH_SIGNALS[i], on_crash);
  // Passing the limit on file sizes then fails like a full disk.
  handle(SIGXFSZ, SIG_IGN);
  // Only someone else calls exit(), and then the work is unfinished.
  atexit(abandon_work);
}

void *termination_guard_thread(void) {
  enum { SIZE = 128 << 10 };
  stack_t stack = {.ss_sp = g_malloc(SIZE), .ss_size = SIZE};
  sigaltstack(&stack, nullptr);
  return stack.ss_sp;
}

void termination_release_thread(void) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, nullptr);
}

void termination_exit(bool succeeded) {
  if (!engine_flush_output() || fflush(nullptr) != 0)
    succeeded = print_error(STDERR_FILENO, "cannot write to standard output");
  outputs_remove_scratch();
  _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
