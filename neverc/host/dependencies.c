// The files that the plugins' work depends on.
#include "host/options.h"
#include "host/scope.h"
#include "host/session.h"

#include <unistd.h>

static GPtrArray *paths;
static GHashTable *known;
G_LOCK_DEFINE_STATIC(paths);

void session_depend_on(const char *path) {
  G_LOCK(paths);
  if (!paths) {
    paths = g_ptr_array_new_null_terminated(0, NULL, true);
    known = g_hash_table_new(g_str_hash, g_str_equal);
  }
  if (!g_hash_table_contains(known, path)) {
    char *copy = g_strdup(path);
    g_hash_table_add(known, copy);
    g_ptr_array_add(paths, copy);
  }
  G_UNLOCK(paths);
}

const char *session_calling_cache(void) {
  g_autofree char *link = g_strdup_printf("/proc/%d/exe", getppid());
  g_autofree char *parent = g_file_read_link(link, NULL);
  if (!parent)
    return NULL;
  return g_str_has_suffix(parent, "/ccache")    ? "ccache"
         : g_str_has_suffix(parent, "/sccache") ? "sccache"
                                                : NULL;
}

// A cache's own run with -E has missed the running callback. The syntax and diagnostic phases are
// exempt.
static bool is_past_preprocessing(void) {
  const phase_event *event = current_scope ? current_scope->event : NULL;
  return event && phase_infos[event->phase].after_preprocessing &&
         !phase_is_in(event->phase, GROUP_SYNTAX | GROUP_DIAGNOSTIC);
}

NevercStatus session_declare_dependency(const char *path) {
  G_LOCK(paths);
  bool is_new = !known || !g_hash_table_contains(known, path);
  G_UNLOCK(paths);
  const char *cache = is_new && is_past_preprocessing() ? session_calling_cache() : NULL;
  if (cache)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "%s would not notice an edit of '%s', since it sees only what is known after "
                "preprocessing; name, read or import the file in `register` or a begin hook",
                cache, path);
  session_depend_on(path);
  return OK;
}

char **session_dependencies(void) {
  G_LOCK(paths);
  char **copy = g_strdupv(paths ? (char **)paths->pdata : (char *[]){NULL});
  G_UNLOCK(paths);
  return copy;
}

char *session_fingerprint(void) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_auto(GStrv) files = session_dependencies();
  for (char **file = files; *file; file++) {
    g_autofree char *content = NULL;
    size_t size = 0;
    // A file that is missing differs from an empty one.
    int64_t length = g_file_get_contents(*file, &content, &size, NULL) ? (int64_t)size : -1;
    g_checksum_update(checksum, (const guchar *)&length, sizeof length);
    g_checksum_update(checksum, (const guchar *)content, (gssize)size);
  }
  options_hash(checksum);
  return g_strdup(g_checksum_get_string(checksum));
}
