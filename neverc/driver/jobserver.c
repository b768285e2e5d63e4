#include "driver/jobserver.h"

#include <fcntl.h>
#include <glib.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool under_jobserver;
static int pipe_end = -1;

// make's protocol requires each token to be returned as the same byte that was read.
static char tokens[1024];
static atomic_int token_count;

// Opening the pipe anew gives a descriptor that can be non-blocking without make's becoming so.
static char *pipe_path(const char *authority) {
  if (g_str_has_prefix(authority, "fifo:"))
    return g_strndup(authority + strlen("fifo:"), strcspn(authority, " ") - strlen("fifo:"));
  return g_strdup_printf("/proc/self/fd/%.*s", (int)strcspn(authority, ","), authority);
}

void jobserver_connect(void) {
  static const char OPTION[] = "--jobserver-auth=";
  const char *flags = g_getenv("MAKEFLAGS");
  const char *option = flags ? g_strrstr(flags, OPTION) : NULL;
  under_jobserver = option != NULL;
  if (!option)
    return;
  // make closes the pipe for recipes that it does not know to take part. They get one processor.
  g_autofree char *path = pipe_path(option + strlen(OPTION));
  struct stat status;
  if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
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
