// The edit records of precompiled headers and modules. The adapters call these.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

// What a file that is precompiled now must record, or NULL. The caller frees it.
char *precompiled_records(void);
// Unless those are NULL, it is called for each precompiled file that the unit has used.
void precompiled_on_use(const char *path, const char *records, bool is_system);

G_END_DECLS
