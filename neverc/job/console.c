#include "job/console.h"

#include "engine/process.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int console_hold(void) {
  int file = memfd_create("diagnostics", MFD_CLOEXEC);
  return file < 0 ? STDERR_FILENO : file;
}

GString *console_take_held(int console) {
  GString *text = g_string_new("");
  if (console == STDERR_FILENO)
    return text;
  g_string_set_size(text, MAX(lseek(console, 0, SEEK_END), 0));
  g_string_truncate(text, MAX(pread(console, text->str, text->len, 0), 0));
  close(console);
  return text;
}

// A failure is reported when the process ends.
void console_flush_standard_output(void) {
  engine_flush_output();
  (void)fflush(stdout);
}
