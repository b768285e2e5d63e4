#include "domains/incremental/store.h"

#include "domains/incremental/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_SIZE = 4096, NAME_LENGTH = 2 * sizeof(digest) };
// In microseconds: how long a writer waits for another, and how often it looks.
enum { PATIENCE = 500000, POLL_INTERVAL = 500 };

#define SUFFIX ".neverc"
// It counts the bytes in use, so that saving need not list the folder. Writers lock it.
#define USAGE_FILE "usage" SUFFIX

static char *path_of(const char *name) {
  return g_build_filename(incremental_settings.folder, name, NULL);
}

static char *path_of_entry(const digest *key) {
  g_autoptr(GString) name = g_string_new("");
  for (size_t i = 0; i < sizeof key->bytes; i++)
    g_string_append_printf(name, "%02x", key->bytes[i]);
  return path_of(g_string_append(name, SUFFIX)->str);
}

// An entry that a killed compiler has left half written has a further suffix.
static bool names_entry(const char *name) {
  return strspn(name, "0123456789abcdef") == NAME_LENGTH &&
         g_str_has_prefix(name + NAME_LENGTH, SUFFIX);
}

static digest seal(const digest *key, GBytes *contents) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  llvm_blake3_hasher_update(&hasher, key, sizeof *key);
  llvm_blake3_hasher_update(&hasher, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
  return digest_of(&hasher);
}

GBytes *store_load(const digest *key) {
  g_autofree char *path = path_of_entry(key);
  char *data = NULL;
  size_t size = 0;
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &data, &size, NULL))
    return NULL;
  g_autoptr(GBytes) file = g_bytes_new_take(data, size);
  if (size < sizeof(digest))
    return NULL;
  g_autoptr(GBytes) contents = g_bytes_new_from_bytes(file, sizeof(digest), size - sizeof(digest));
  digest expected = seal(key, contents);
  if (memcmp(data, &expected, sizeof expected) != 0)
    return NULL;
  utimensat(AT_FDCWD, path, NULL, 0);
  return g_steal_pointer(&contents);
}

static uint64_t room_for(uint64_t size) {
  return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

typedef struct listed_entry {
  char *path;
  uint64_t room;
  struct timespec used;
} listed_entry;

static int compare_ages(const void *left, const void *right) {
  const struct timespec *a = &((const listed_entry *)left)->used;
  const struct timespec *b = &((const listed_entry *)right)->used;
  if (a->tv_sec != b->tv_sec)
    return a->tv_sec < b->tv_sec ? -1 : 1;
  return (int)(a->tv_nsec - b->tv_nsec);
}

// Removes old entries until the rest take at most `allowed` bytes. Returns what they take.
static uint64_t trim(uint64_t allowed) {
  g_autoptr(GDir) folder = g_dir_open(incremental_settings.folder, 0, NULL);
  g_autoptr(GArray) entries = g_array_new(false, false, sizeof(listed_entry));
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  uint64_t total = 0;
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    char *path = path_of(name);
    g_ptr_array_add(paths, path);
    struct stat status;
    if (!names_entry(name) || lstat(path, &status) != 0)
      continue;
    // A killed writer may have left its file empty.
    listed_entry entry = {path, room_for(MAX(status.st_size, 1)), status.st_mtim};
    g_array_append_val(entries, entry);
    total += entry.room;
  }
  g_array_sort(entries, compare_ages);
  for (size_t i = 0; i < entries->len && total > allowed; i++) {
    const listed_entry *oldest = &g_array_index(entries, listed_entry, i);
    if (unlink(oldest->path) == 0)
      total -= oldest->room;
  }
  return total;
}

// The count is raised before the entry is written, so a compiler that dies leaves it too high.
static bool reserve(int usage_file, uint64_t room) {
  uint64_t limit = incremental_settings.size_limit;
  // The count and its complement.
  uint64_t record[2] = {};
  bool is_sound =
      pread(usage_file, record, sizeof record, 0) == sizeof record && record[0] == ~record[1];
  uint64_t used = is_sound ? record[0] : trim(limit);
  // Freeing a fifth keeps listings rare.
  if (used > limit - room)
    used = trim(MIN(limit - room, limit / 5 * 4));
  record[0] = used + room;
  record[1] = ~record[0];
  return pwrite(usage_file, record, sizeof record, 0) == sizeof record;
}

static bool write_entry(const digest *key, GBytes *contents) {
  digest sealed = seal(key, contents);
  g_autoptr(GString) file = g_string_new_len((const char *)&sealed, sizeof sealed);
  g_string_append_len(file, g_bytes_get_data(contents, NULL), (gssize)g_bytes_get_size(contents));
  g_autofree char *path = path_of_entry(key);
  // It is renamed into place. The seal makes it needless to wait for the disk.
  GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
  return g_file_set_contents_full(path, file->str, (gssize)file->len, flags, 0666, NULL);
}

static bool is_removed(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && status.st_nlink == 0;
}

static bool wait_for_lock(int file) {
  int64_t deadline = g_get_monotonic_time() + PATIENCE;
  while (flock(file, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || g_get_monotonic_time() > deadline || is_removed(file))
      return false;
    g_usleep(POLL_INTERVAL);
  }
  return true;
}

// A writer that keeps the lock may have been suspended. It is left with its file, and the next one
// is counted afresh. Returns -1 if it fails.
static int lock_usage_file(const char *path) {
  for (;;) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0 || wait_for_lock(file))
      return file;
    bool may_retry =
        errno == EWOULDBLOCK && (is_removed(file) || unlink(path) == 0 || errno == ENOENT);
    int error = errno;
    close(file);
    errno = error;
    if (!may_retry)
      return -1;
  }
}

bool store_save(const digest *key, GBytes *contents) {
  uint64_t room = room_for(sizeof(digest) + g_bytes_get_size(contents));
  if (room > incremental_settings.size_limit) {
    errno = EFBIG;
    return false;
  }
  if (g_mkdir_with_parents(incremental_settings.folder, 0777) != 0)
    return false;
  g_autofree char *path = path_of(USAGE_FILE);
  int usage_file = lock_usage_file(path);
  if (usage_file < 0)
    return false;
  bool is_saved = reserve(usage_file, room) && write_entry(key, contents);
  int error = errno;
  // The count that has taken the place of this one may lack the entry.
  if (is_removed(usage_file))
    unlink(path);
  // A child that another thread is starting may still share the descriptor.
  flock(usage_file, LOCK_UN);
  close(usage_file);
  errno = error;
  return is_saved;
}
