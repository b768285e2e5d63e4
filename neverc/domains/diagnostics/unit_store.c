#include "domains/diagnostics/unit_store.h"

#include <unistd.h>

const char *unit_store_folder(void) {
  const char *chosen = g_getenv("NEVERC_UNITS_DIR");
  g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "neverc", "units", NULL);
  return g_intern_string(chosen && *chosen ? chosen : usual);
}

static char *path_of(const char *name) {
  return g_build_filename(unit_store_folder(), name, NULL);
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
  bool is_kept =
      (g_file_get_contents(path, &present, NULL, NULL) && g_str_equal(present, record)) ||
      g_file_set_contents_full(path, record, -1, flags, 0600, NULL);
  return is_kept ? g_intern_string(name) : NULL;
}

json *unit_store_get(const char *name) {
  if (!name || name[strspn(name, "0123456789abcdef")])
    return NULL;
  g_autofree char *path = path_of(name);
  g_autofree char *record = NULL;
  g_autofree char *syntax_error = NULL;
  size_t size = 0;
  return g_file_get_contents(path, &record, &size, NULL)
             ? engine_json_parse(record, size, &syntax_error)
             : NULL;
}
