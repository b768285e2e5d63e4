// The folders that --generated-code= and --editor-headers= name, and writing into them.
#pragma once

#include <glib.h>

// Each is null unless it was asked for.
extern struct prep_folders {
  const char *generated_code, *editor_headers;
} prep_folders;

static inline bool prep_folders_wanted(void) {
  return prep_folders.generated_code || prep_folders.editor_headers;
}

bool is_prep_folder_option(const char *argument);
// Returns whether the argument was one of them.
bool prep_folders_take_option(const char *argument);
void prep_folders_print_help(void);

// Where a file of this name goes. It is inside the folder, even if the name is absolute or has
// `..`.
char *prep_folder_path(const char *folder, const char *name);

// Replaces the file in one step, since other compiles may write it too, and only if it differs,
// since debuggers and editors go by its time. A failure is an error of the unit.
void prep_folder_write(const char *path, const GString *text);
