#include "job/outputs.h"

#include "engine/failed_writes.h"
#include "job/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// The list only grows, so a signal handler can walk it without a lock.
static _Atomic(struct output *) all_outputs;

static bool is_standard_output(const char *path) {
  return g_str_equal(path, "-");
}

// These lead to an open descriptor, even when a regular file is behind it.
static bool names_descriptor(const char *path) {
  return is_standard_output(path) || g_str_has_prefix(path, "/dev/std") ||
         g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/");
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
  enum { MAX_LINKS = 40 };
  char *file = g_strdup(path);
  for (int i = 0; i < MAX_LINKS && !names_descriptor(file); i++) {
    g_autofree char *target = g_file_read_link(file, NULL);
    if (!target)
      break;
    g_autofree char *folder = g_path_get_dirname(file);
    g_free(file);
    file = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
  }
  return file;
}

static bool is_read_only(const char *path) {
  return access(path, W_OK) != 0 && errno != ENOENT;
}

// Sets errno if it does not.
static bool takes_new_files(const char *folder) {
  struct statvfs disk;
  if (access(folder, W_OK | X_OK) != 0 || statvfs(folder, &disk) != 0)
    return false;
  errno = ENOSPC;
  return disk.f_files == 0 || disk.f_favail > 0;
}

static char *unused_path_in(const char *folder) {
  unsigned long long random = 0;
  getentropy(&random, sizeof random);
  return g_strdup_printf("%s/.neverc-%016llx.tmp", folder, random);
}

struct output *output_declare(const char *path, enum output_mode mode) {
  struct output *output = g_new0(struct output, 1);
  output->path = output->staged_path = g_strdup(path);
  bool writes_through = mode == OUTPUT_STAGED || mode == OUTPUT_IN_PLACE;
  output->file = writes_through ? follow_links(path) : output->path;
  struct stat old = {};
  bool exists = stat(path, &old) == 0;
  output->old_time = old.st_mtim;
  bool is_stream = names_descriptor(output->file) || (exists && !S_ISREG(old.st_mode));
  output->mode = is_stream ? OUTPUT_STREAM : mode;
  if (output->mode <= OUTPUT_IMAGE) {
    g_autofree char *folder = g_path_get_dirname(output->file);
    bool is_copied = exists && mode != OUTPUT_IMAGE && !takes_new_files(folder);
    output->staged_path = unused_path_in(is_copied ? g_get_tmp_dir() : folder);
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

static bool may_overwrite(const struct output *output) {
  return output->mode == OUTPUT_IMAGE || !is_read_only(output->path);
}

bool output_check_writable(const struct output *output, int console) {
  if (output->mode == OUTPUT_STREAM || !is_diverted(output))
    return true;
  g_autofree char *folder = g_path_get_dirname(output->staged_path);
  if (may_overwrite(output) && (output_is_written(output) || takes_new_files(folder)))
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

static bool copy_into_place(struct output *output) {
  g_autofree char *bytes = NULL;
  size_t size = 0;
  if (!g_file_get_contents(output->staged_path, &bytes, &size, NULL))
    return false;
  unlink(output->staged_path);
  output->is_committed = true; // Even half of it must be discarded.
  return write_file(output->path, "we", bytes, size);
}

bool output_is_missing(const struct output *output) {
  return is_diverted(output) && access(output->staged_path, F_OK) != 0;
}

bool output_is_written(const struct output *output) {
  struct stat now;
  return stat(output->staged_path, &now) == 0 &&
         (is_diverted(output) || memcmp(&now.st_mtim, &output->old_time, sizeof now.st_mtim) != 0);
}

// Gives the staged file what the old one must keep. False if only writing into that can keep it.
static bool can_stand_in(const struct output *output) {
  struct stat old;
  if (output->mode != OUTPUT_STAGED || stat(output->file, &old) != 0)
    return true;
  return old.st_nlink == 1 && old.st_uid == geteuid() &&
         chown(output->staged_path, -1, old.st_gid) == 0 &&
         chmod(output->staged_path, old.st_mode & ACCESSPERMS) == 0;
}

static bool put_in_place(struct output *output) {
  if (output->mode == OUTPUT_STREAM)
    return copy_into_place(output);
  if (!may_overwrite(output))
    return false;
  if (can_stand_in(output) && rename(output->staged_path, output->file) == 0)
    return true;
  return output->mode != OUTPUT_IMAGE && copy_into_place(output);
}

bool output_commit(struct output *output, int console) {
  if (!is_diverted(output) || output_is_missing(output))
    return true;
  if (!put_in_place(output))
    return cannot_write(output, console);
  output->is_committed = true;
  output->staged_path = output->path;
  return true;
}

static thread_local struct {
  const struct output *output;
  int error;
} failed_write;

void output_on_failed_write(int descriptor, int error) {
  struct stat written;
  if (fstat(descriptor, &written) != 0)
    return;
  for (const struct output *output = all_outputs; output; output = output->next) {
    struct stat each;
    if (stat(output->staged_path, &each) == 0 && each.st_dev == written.st_dev &&
        each.st_ino == written.st_ino)
      failed_write = (typeof(failed_write)){output, error};
  }
}

const char *output_staged_as(const char *name) {
  for (const struct output *output = all_outputs; output; output = output->next)
    if (g_str_equal(output->staged_path, name))
      return output->path;
  return NULL;
}

const struct output *output_that_failed(void) {
  errno = failed_write.error;
  return failed_write.output;
}

// For a file that cannot be removed. It is made empty and old, so that make builds it again.
static void invalidate(const char *path) {
  truncate(path, 0);
  utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}}, 0);
}

void output_discard(const struct output *output) {
  if (is_diverted(output))
    unlink(output->staged_path);
  bool is_ours = output->is_committed || output->mode == OUTPUT_SCRATCH;
  if (output->mode == OUTPUT_STREAM || output->explains_failure ||
      (!is_ours && is_read_only(output->path)))
    return;
  if (unlink(output->file) != 0 && output->is_committed)
    invalidate(output->file);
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
