#include "job/file_identity.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

struct file_set {
  GHashTable *entries;
  // From an inode to the path by which it was added.
  GHashTable *inodes;
};

char *file_entry(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *real_folder = realpath(folder, NULL);
  return g_build_filename(real_folder ? real_folder : folder, name, NULL);
}

// Null for anything but a regular file.
static char *inode_of(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

file_set *file_set_new(void) {
  file_set *self = g_new(file_set, 1);
  self->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->inodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void file_set_free(file_set *self) {
  g_hash_table_unref(self->entries);
  g_hash_table_unref(self->inodes);
  g_free(self);
}

void file_set_add(file_set *self, const char *path) {
  g_hash_table_add(self->entries, file_entry(path));
  char *inode = inode_of(path);
  if (inode)
    g_hash_table_insert(self->inodes, inode, g_strdup(path));
}

bool file_set_contains(const file_set *self, const char *path) {
  g_autofree char *entry = file_entry(path);
  if (g_hash_table_contains(self->entries, entry))
    return true;
  g_autofree char *inode = inode_of(path);
  const char *member = inode ? g_hash_table_lookup(self->inodes, inode) : NULL;
  // The member may have been replaced since, and its old inode given to another file.
  g_autofree char *members_inode = member ? inode_of(member) : NULL;
  return members_inode && g_str_equal(members_inode, inode);
}
