// Going through all files below a folder, in the order of their names.
#pragma once

#include <fts.h>

// End it with fts_close. Links to folders inside it are not followed.
FTS *folder_walk(const char *path);
// The next file, or a folder that cannot be read (FTS_DNR), or NULL.
const FTSENT *folder_next_file(FTS *walk);
