#include "driver/jobserver.h"

#include <fcntl.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool under_jobserver;
static int pipe_end = -1;

// make's protocol requires each token to be returned as the same byte that was read.
static char tokens[1024];
static atomic_int token_count;

static bool is_pipe_end(int descriptor, int wrong_direction, struct stat *status) {
  return fstat(descriptor, status) == 0 && S_ISFIFO(status->st_mode) &&
         (fcntl(descriptor, F_GETFL) & O_ACCMODE) != wrong_direction;
}

// make closes its descriptors for recipes that it does not know to take part, and their numbers may
// since have gone to other files.
static bool are_ends_of_one_pipe(int reader, int writer) {
  struct stat in;
  struct stat out;
  return MIN(reader, writer) > STDERR_FILENO && is_pipe_end(reader, O_WRONLY, &in) &&
         is_pipe_end(writer, O_RDONLY, &out) && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

// Opening the pipe anew gives a descriptor that can be non-blocking without make's becoming so.
static char *pipe_path(const char *authority) {
  if (g_str_has_prefix(authority, "fifo:"))
    return g_strndup(authority + strlen("fifo:"), strcspn(authority, " ") - strlen("fifo:"));
  char *rest = NULL;
  int reader = (int)strtol(authority, &rest, 10);
  int writer = *rest == ',' ? (int)strtol(rest + 1, NULL, 10) : -1;
  return are_ends_of_one_pipe(reader, writer) ? g_strdup_printf("/proc/self/fd/%d", reader) : NULL;
}

void jobserver_connect(void) {
  static const char OPTION[] = "--jobserver-auth=";
  const char *flags = g_getenv("MAKEFLAGS") ?: "";
  const char *variables = strstr(flags, " -- ");
  const char *option = g_strrstr_len(flags, variables ? variables - flags : -1, OPTION);
  under_jobserver = option != NULL;
  // Without the pipe there is one processor.
  g_autofree char *path = option ? pipe_path(option + strlen(OPTION)) : NULL;
  struct stat status;
  if (path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
    pipe_end = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

bool jobserver_acquire(void) {
  if (!under_jobserver)
    return true;
  if (token_count == sizeof tokens || read(pipe_end, &tokens[token_count], 1) != 1)
    return false;
  token_count++;
  return true;
}

void jobserver_release(void) {
  if (token_count > 0)
    write(pipe_end, &tokens[--token_count], 1);
}

void jobserver_release_all(void) {
  int count = atomic_exchange(&token_count, 0);
  if (count > 0)
    write(pipe_end, tokens, count);
}
