// Telling whether two paths name the same file.
#pragma once

#include <glib.h>

// The directory entry that a path names, which need not exist: the name in its real folder. An
// output is renamed into place, so two outputs are the same if their entries are. g_free it.
char *file_entry(const char *path);

// Files that must not be overwritten. A path is in the set if it has the entry of a member, or if
// it leads to the same regular file through a symbolic or a hard link.
typedef struct file_set file_set;
file_set *file_set_new(void);
void file_set_free(file_set *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(file_set, file_set_free)

void file_set_add(file_set *self, const char *path);
bool file_set_contains(const file_set *self, const char *path);
