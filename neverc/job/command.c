#include "job/command.h"

#include "job/job.h"
#include "job/report.h"
#include "job/runtimes.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Commands run one at a time.
static _Atomic pid_t running;

void command_append_quoted(GString *line, const char *argument) {
  g_string_append_c(line, '"');
  for (const char *c = argument; *c; c++) {
    if (strchr("\"\\$`", *c))
      g_string_append_c(line, '\\');
    g_string_append_c(line, *c);
  }
  g_string_append_c(line, '"');
}

bool command_report_failure(int console, const char *tool, int status) {
  const struct job *job = job_current();
  if (job && job_links(job))
    runtimes_explain_failure(&job->engine);
  return print_error(console, "%s command failed with exit code %d (use -v to see invocation)",
                     tool, status);
}

static int spawn(char **arguments) {
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ);
  running = error ? 0 : child;
  return error;
}

static int spawn_with_response_file(char **arguments) {
  g_autoptr(GString) text = g_string_new("");
  for (char **argument = arguments + 1; *argument; argument++) {
    command_append_quoted(text, *argument);
    g_string_append_c(text, '\n');
  }
  g_autofree char *path = NULL;
  int file = g_file_open_tmp("neverc-XXXXXX.rsp", &path, NULL);
  if (file < 0)
    return E2BIG;
  output_declare(path, OUTPUT_SCRATCH);
  bool written = write(file, text->str, text->len) == (ssize_t)text->len;
  close(file);
  g_autofree char *reference = g_strconcat("@", path, NULL);
  return written ? spawn((char *[]){arguments[0], reference, NULL}) : ENOSPC;
}

static int wait_for_command(void) {
  int status = -1;
  while (waitpid(running, &status, 0) < 0 && errno == EINTR)
    ;
  running = 0;
  return status;
}

bool command_run(const struct planned_command *command, int console) {
  const char *program = command->arguments[0];
  int error = spawn(command->arguments);
  if (error == E2BIG)
    error = spawn_with_response_file(command->arguments);
  if (error)
    return print_error(console, "unable to execute '%s': %s", program, g_strerror(error));
  int status = wait_for_command();
  if (WIFSIGNALED(status))
    return print_error(console, "'%s' was stopped by a signal: %s", program,
                       g_strsignal(WTERMSIG(status)));
  if (status != 0 && command->links)
    job_keep_linker_reports(job_current());
  g_autofree char *name = g_path_get_basename(program);
  return status == 0 ||
         command_report_failure(console, command->links ? "linker" : name, WEXITSTATUS(status));
}

void command_stop(void) {
  pid_t child = running;
  if (child > 0 && kill(child, SIGTERM) == 0)
    wait_for_command();
}
