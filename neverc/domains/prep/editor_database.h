// The compile_commands.json that gives an editor each file's command and headers.
#pragma once

#include <glib.h>

typedef struct editor_command {
  // Its absolute path.
  char *file;
  char **arguments;
} editor_command;

// The first command is the unit's own. The others are for its headers, and count only if no other
// unit has given one.
void editor_database_update(const GArray *commands);
