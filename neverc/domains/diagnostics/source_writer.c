// Replacing source files: all or none, and each in one step.
#include "domains/diagnostics/fixes.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool refuse(const struct fixed_file *file, const char *reason) {
  return report_error("cannot fix '%s': %s", file->path, reason);
}

// A new file has its folder's default access control list, which the old one may not have had.
static bool copy_access_list(const char *from, int to) {
  static const char NAME[] = "system.posix_acl_access";
  g_autofree char *list = g_malloc(XATTR_SIZE_MAX);
  ssize_t size = getxattr(from, NAME, list, XATTR_SIZE_MAX);
  if (size >= 0)
    return fsetxattr(to, NAME, list, size, 0) == 0;
  fremovexattr(to, NAME);
  return true;
}

// Only root can set the owner, but any member of the file's group can still set the group.
static bool copy_permissions(const struct fixed_file *file, int to) {
  return (fchown(to, file->status.st_uid, file->status.st_gid) == 0 ||
          fchown(to, -1, file->status.st_gid) == 0 || errno == EPERM || errno == EINVAL) &&
         copy_access_list(file->path, to) && fchmod(to, file->status.st_mode & ALLPERMS) == 0;
}

// Writes the new text to a temporary file beside it. Returns its path, or null after an error.
static const char *stage(const struct fixed_file *file, const GString *text) {
  g_autofree char *folder = g_path_get_dirname(file->path);
  g_autofree char *name = g_build_filename(folder, ".neverc-XXXXXX.tmp", NULL);
  int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const char *path = descriptor < 0 ? NULL : output_declare(name, OUTPUT_SCRATCH)->path;
  FILE *stream = path ? fdopen(descriptor, "w") : NULL;
  bool written = stream && fwrite(text->str, 1, text->len, stream) == text->len &&
                 fflush(stream) == 0 && copy_permissions(file, descriptor) &&
                 fsync(descriptor) == 0;
  if (!written)
    refuse(file, g_strerror(errno));
  if (stream)
    fclose(stream);
  return written ? path : NULL;
}

static bool check_writable(const struct fixed_file *file) {
  if (file->status.st_nlink > 1)
    return refuse(file, "it has other hard links, which would keep the old text");
  return access(file->path, W_OK) == 0 || refuse(file, g_strerror(errno));
}

static bool put_in_place(const struct fixed_file *file, const char *staged) {
  return rename(staged, file->path) == 0 || refuse(file, g_strerror(errno));
}

static bool check_unchanged(const struct fixed_file *file) {
  const struct stat *then = &file->status;
  struct stat now;
  return (lstat(file->path, &now) == 0 && now.st_ino == then->st_ino &&
          now.st_size == then->st_size && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
          now.st_ctim.tv_nsec == then->st_ctim.tv_nsec) ||
         refuse(file, "it has changed since it was compiled");
}

static void restore(const struct fixed_file *file) {
  const char *staged = stage(file, file->before);
  if (!staged || !put_in_place(file, staged))
    report_error("'%s' keeps its fixes, since its old text could not be put back", file->path);
}

static bool swap_all(const GPtrArray *files, const GPtrArray *staged) {
  for (guint i = 0; i < files->len; i++) {
    if (!check_unchanged(files->pdata[i]) || !put_in_place(files->pdata[i], staged->pdata[i])) {
      while (i-- > 0)
        restore(files->pdata[i]);
      return false;
    }
  }
  return true;
}

bool sources_replace(const GPtrArray *files) {
  g_autoptr(GPtrArray) staged = g_ptr_array_new();
  for (guint i = 0; i < files->len; i++) {
    const struct fixed_file *file = files->pdata[i];
    const char *twin = check_writable(file) ? stage(file, file->after) : NULL;
    if (!twin)
      return false;
    g_ptr_array_add(staged, (char *)twin);
  }
  // A signal waits until all of the files are new.
  sigset_t all;
  sigset_t former;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &former);
  bool replaced = !session_cancelled() && swap_all(files, staged);
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  return replaced;
}
