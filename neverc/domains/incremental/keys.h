// All that decides a product besides its IR.
#pragma once

#include "domains/incremental/store.h"
#include "job/job.h"

// Why no work of this job can be reused, or NULL. The text is interned.
const char *keys_objection(const struct job *job);

// The compiler's build, the options and the files that those name, as they are now.
digest keys_of_options(const struct job *job);
// The plugins with their subscriptions, options and files, as they are now.
digest keys_of_plugins(const struct job *job);
// Whether one of their files has changed since the compiler started. A plugin may then hold
// contents that the key does not show.
bool keys_plugin_file_is_new(void);

// What a file holds now, or that there is none. A stream is left unread.
digest keys_of_file(const char *path);
bool keys_is_stream(const char *path);

void keys_add_text(llvm_blake3_hasher *hasher, const char *text);
