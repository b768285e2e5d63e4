#include "domains/diagnostics/unit_store.h"

#include "host/receipt.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { DAY = 24 * 60 * 60, DAYS_KEPT = 30, NAME_LENGTH = 64 };

static const char *chosen_folder(void) {
  const char *chosen = g_getenv("NEVERC_UNITS_DIR");
  return chosen && *chosen ? chosen : NULL;
}

const char *unit_store_folder(void) {
  g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "neverc", "units", NULL);
  return g_intern_string(chosen_folder() ?: usual);
}

static char *path_of(const char *name) {
  return g_build_filename(unit_store_folder(), name, NULL);
}

static bool is_younger(const char *path, time_t seconds) {
  struct stat facts;
  return lstat(path, &facts) == 0 && imaxabs(time(NULL) - facts.st_mtime) < seconds;
}

// Once a day, it removes the records that nothing has used for long, and the halves of those whose
// writer was killed. A folder that the user chose may be kept with its reports, and is left alone.
static void prune(void) {
  g_autofree char *stamp = path_of("pruned");
  if (chosen_folder() || is_younger(stamp, DAY) ||
      !g_file_set_contents_full(stamp, "\n", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    return;
  g_autoptr(GDir) folder = g_dir_open(unit_store_folder(), 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = path_of(name);
    if (strspn(name, "0123456789abcdef") == NAME_LENGTH &&
        !is_younger(path, (time_t)DAYS_KEPT * DAY))
      unlink(path);
  }
}

// A plain hash would let a report's reader try out guesses at a secret. The key is the text of a
// symbolic link, which only the first of several compiles can make.
static char *secret_key(void) {
  g_autofree char *path = path_of("key");
  g_autofree char *fresh = g_uuid_string_random();
  return symlink(fresh, path) == 0 ? g_steal_pointer(&fresh) : g_file_read_link(path, NULL);
}

const char *unit_store_put(const char *record) {
  g_autofree char *key = g_mkdir_with_parents(unit_store_folder(), 0700) == 0 ? secret_key() : NULL;
  if (!key)
    return NULL;
  g_autofree char *name =
      g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), record, -1);
  g_autofree char *path = path_of(name);
  // With these flags a new file does not wait for the disk.
  GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
  g_autofree char *present = NULL;
  bool is_kept = (g_file_get_contents(path, &present, NULL, NULL) && g_str_equal(present, record) &&
                  utime(path, NULL) == 0) ||
                 g_file_set_contents_full(path, record, -1, flags, 0600, NULL);
  receipt_note("record", "%s", name);
  prune();
  return is_kept ? g_intern_string(name) : NULL;
}

json *unit_store_get(const char *name) {
  if (!name || name[strspn(name, "0123456789abcdef")])
    return NULL;
  g_autofree char *path = path_of(name);
  g_autofree char *record = NULL;
  g_autofree char *syntax_error = NULL;
  size_t size = 0;
  utime(path, NULL);
  return g_file_get_contents(path, &record, &size, NULL)
             ? engine_json_parse(record, size, &syntax_error)
             : NULL;
}
