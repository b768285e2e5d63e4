#include "host/receipt.h"

#include "engine/lookups.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static const char *destination;
static GString *items;
G_LOCK_DEFINE_STATIC(items);

const char *environment_take(const char *variable) {
  const char *value = g_intern_string(g_getenv(variable));
  g_unsetenv(variable);
  return value;
}

void receipt_begin(void) {
  destination = environment_take("NEVERC_RECEIPT");
  items = destination ? g_string_new("") : NULL;
}

bool receipt_is_wanted(void) {
  return destination != NULL;
}

void receipt_note(const char *kind, const char *format, ...) {
  if (!destination)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  G_LOCK(items);
  g_string_append_c(g_string_append(items, kind), ' ');
  g_string_append_c(g_string_append(items, text), '\0');
  G_UNLOCK(items);
}

void lookups_on_file(const char *path, uint64_t inode) {
  receipt_note("file", "%" PRIu64 " %s", inode, path);
}

void receipt_note_file(const char *path) {
  struct stat facts;
  if (destination)
    lookups_on_file(path, stat(path, &facts) == 0 ? facts.st_ino : 0);
}

void receipt_write(void) {
  // It appears whole or not at all. GLib's way would have the disk reserve room for it.
  g_autofree char *staged = g_strconcat(destination, ".part", NULL);
  FILE *stream = fopen(staged, "we");
  bool is_written = stream && fwrite(items->str, 1, items->len, stream) == items->len;
  if (stream && fclose(stream) == 0 && is_written)
    (void)rename(staged, destination);
}
