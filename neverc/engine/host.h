// The little that the host itself needs from LLVM.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Ignores case. Anything above `limit` means too far.
unsigned engine_edit_distance(const char *left, const char *right, unsigned limit);

// Such as "elf".
const char *engine_object_format(const char *triple);

// Opens an entry on this thread's -ftime-trace timeline. Null if there is no such timeline.
void *engine_timeline_begin(const char *name, const char *detail);
void engine_timeline_end(void *entry);

#ifdef __cplusplus
}
#endif
