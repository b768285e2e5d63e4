// The folder from which reports name files, so that they hold for any checkout.
#pragma once

#include <stdbool.h>

// For --source-root=. Reports its own errors.
bool source_root_set(const char *folder);
// The given folder; or else the top of the git work tree that holds the first input; or else, as a
// guess, the working folder. It has no links, and ends with a slash.
const char *source_root(void);
bool source_root_is_guessed(void);
// The part of a real path below the root. Null for a path outside it.
const char *source_root_relative(const char *path);
// The invocation's first input, or failing that the root. It is interned.
const char *source_root_first_input(void);
