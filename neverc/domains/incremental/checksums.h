// DWARF 5 records the MD5 of each source file, so any edit of a header would change the IR of all
// its users. The IR gets stand-ins that follow from the files' names, and the finished object gets
// the real checksums.
#pragma once

#include <glib.h>

// Takes the object, and returns it with the real checksums.
GBytes *checksums_unmask(GBytes *object);
// Call it when this thread's job has ended.
void checksums_forget(void);
