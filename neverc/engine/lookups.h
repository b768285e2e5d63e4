// The files that a job with `records_files` asks for.
#pragma once

#include <glib.h>
#include <stdint.h>

G_BEGIN_DECLS

// The adapters call it, on any thread. `inode` is 0 if nothing was found.
void lookups_on_file(const char *path, uint64_t inode);

G_END_DECLS
