// What a failing link could not find.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

// Provided by the driver: LLD for ELF has just reported this symbol as undefined.
void runtimes_note_undefined(const char *symbol);

G_END_DECLS
