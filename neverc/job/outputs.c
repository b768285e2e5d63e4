#include "job/outputs.h"

#include "job/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

// The list only grows, so a signal handler can walk it without a lock.
static _Atomic(struct output *) all_outputs;

static bool is_standard_output(const char *path) {
  return g_str_equal(path, "-");
}

static bool is_stream(const char *path) {
  // These lead to an open descriptor, even when a regular file is behind it.
  if (is_standard_output(path) || g_str_has_prefix(path, "/dev/std") ||
      g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/"))
    return true;
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static char *unused_path_in(const char *folder) {
  unsigned long long random = 0;
  getentropy(&random, sizeof random);
  return g_strdup_printf("%s/.neverc-%016llx.tmp", folder, random);
}

struct output *output_declare(const char *path, enum output_mode mode) {
  struct output *output = g_new(struct output, 1);
  output->path = output->staged_path = g_strdup(path);
  output->mode = is_stream(path) ? OUTPUT_STREAM : mode;
  if (output->mode == OUTPUT_STAGED) {
    g_autofree char *folder = g_path_get_dirname(path);
    output->staged_path = unused_path_in(folder);
  }
  output->next = all_outputs;
  while (!atomic_compare_exchange_weak(&all_outputs, &output->next, output))
    ;
  return output;
}

static bool is_diverted(const struct output *output) {
  return output->staged_path != output->path;
}

void output_spool(struct output *output) {
  if (output->mode == OUTPUT_STREAM && !is_diverted(output))
    output->staged_path = unused_path_in(g_get_tmp_dir());
}

bool output_check_writable(const struct output *output, int console) {
  g_autofree char *folder = g_path_get_dirname(output->path);
  if (output->mode != OUTPUT_STAGED || access(folder, W_OK | X_OK) == 0)
    return true;
  return print_error(console, "unable to open output file '%s': '%s'", output->path,
                     g_strerror(errno));
}

static bool write_file(const char *path, const char *mode, const char *bytes, size_t size) {
  if (is_standard_output(path))
    return fwrite(bytes, 1, size, stdout) == size && fflush(stdout) == 0;
  FILE *stream = fopen(path, mode);
  if (!stream)
    return false;
  bool written = fwrite(bytes, 1, size, stream) == size;
  return fclose(stream) == 0 && written;
}

static bool cannot_write(const struct output *output, int console) {
  return print_error(console, "cannot write '%s': %s", output->path, g_strerror(errno));
}

bool output_write(const struct output *output, const char *text, bool append, int console) {
  return write_file(output->staged_path, append ? "ae" : "we", text, strlen(text)) ||
         cannot_write(output, console);
}

static bool copy_to_stream(const struct output *output) {
  g_autofree char *bytes = NULL;
  size_t size = 0;
  if (!g_file_get_contents(output->staged_path, &bytes, &size, NULL))
    return false;
  unlink(output->staged_path);
  return write_file(output->path, "we", bytes, size);
}

bool output_is_missing(const struct output *output) {
  return is_diverted(output) && access(output->staged_path, F_OK) != 0;
}

bool output_commit(struct output *output, int console) {
  if (!is_diverted(output) || output_is_missing(output))
    return true;
  bool done = output->mode == OUTPUT_STREAM ? copy_to_stream(output)
                                            : rename(output->staged_path, output->path) == 0;
  if (!done)
    return cannot_write(output, console);
  output->staged_path = output->path;
  return true;
}

void output_discard(const struct output *output) {
  if (is_diverted(output))
    unlink(output->staged_path);
  if (output->mode != OUTPUT_STREAM)
    unlink(output->path);
}

void outputs_discard_all(void) {
  for (const struct output *output = all_outputs; output; output = output->next)
    output_discard(output);
}

void outputs_remove_scratch(void) {
  for (const struct output *output = all_outputs; output; output = output->next)
    if (output->mode == OUTPUT_SCRATCH)
      output_discard(output);
}
