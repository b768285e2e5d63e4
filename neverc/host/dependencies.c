// The files that the plugins' work depends on.
#include "host/caching.h"
#include "host/options.h"
#include "host/receipt.h"
#include "host/session.h"

typedef struct path_list {
  GPtrArray *paths;
  // By absolute path.
  GHashTable *known;
} path_list;

// The inputs include the dependencies.
static path_list dependencies, inputs;
static GMutex lock;
static GSList *output_options;

static bool contains(const path_list *list, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  return list->known && g_hash_table_contains(list->known, absolute);
}

static void add(path_list *list, const char *path) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!list->paths) {
    list->paths = g_ptr_array_new_null_terminated(0, NULL, true);
    list->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  }
  if (!g_hash_table_add(list->known, g_canonicalize_filename(path, NULL)))
    return;
  g_ptr_array_add(list->paths, g_strdup(path));
  if (list == &inputs)
    receipt_note_file(path);
}

static char **copy_of(const path_list *list) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  return g_strdupv(list->paths ? (char **)list->paths->pdata : (char *[]){NULL});
}

void session_depend_on(const char *path) {
  add(&dependencies, path);
  add(&inputs, path);
}

NevercStatus session_consult(const char *path) {
  if (contains(&inputs, path))
    return OK;
  TRY(caching_note_new_input(path));
  if (!caching_caller_is_provider())
    add(&inputs, path);
  return OK;
}

NevercStatus session_declare_dependency(const char *path) {
  TRY(session_consult(path));
  if (!contains(&dependencies, path))
    TRY(caching_note_new_dependency(path));
  session_depend_on(path);
  return OK;
}

char **session_dependencies(void) {
  return copy_of(&dependencies);
}

char **session_inputs(void) {
  return copy_of(&inputs);
}

void checksum_add_file(GChecksum *checksum, const char *path) {
  g_autofree char *content = NULL;
  size_t size = 0;
  bool is_read =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &content, &size, NULL);
  // A file that is missing differs from an empty one.
  int64_t length = is_read ? (int64_t)size : -1;
  g_checksum_update(checksum, (const guchar *)&length, sizeof length);
  g_checksum_update(checksum, (const guchar *)content, (gssize)size);
}

void session_note_output_option(const char *argument) {
  output_options = g_slist_append(output_options, g_strdup(argument));
}

char *session_fingerprint(void) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_auto(GStrv) files = session_inputs();
  for (char **file = files; *file; file++)
    checksum_add_file(checksum, *file);
  options_hash(checksum);
  for (const GSList *each = output_options; each; each = each->next)
    g_checksum_update(checksum, each->data, -1);
  return g_strdup(g_checksum_get_string(checksum));
}
