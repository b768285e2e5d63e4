// The compiler of one compile job. It outlives engine_compile, so that end hooks can use it.
#pragma once

#include "engine/diagnostic.h"

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

struct compiler;

void engine_compiler_free(struct compiler *self);

// Reports through Clang's diagnostics engine, and gives the severity after -w and -Werror. Returns
// false, having done nothing, if the engine cannot take the diagnostic now.
bool engine_compiler_report(struct compiler *self, const diagnostic *report, severity *level);
// The location that stands for a place, or 0.
raw_location engine_compiler_find_place(struct compiler *self, const source_place *place);
// Whether the text at the location came from memory and not from the file of its name.
bool engine_compiler_is_overridden(struct compiler *self, raw_location location);
// Gives a place its file, line and column, for a diagnostic that someone else prints.
void engine_compiler_spell_place(struct compiler *self, source_place *place);
unsigned engine_compiler_warning_count(struct compiler *self);

// In a job with a task or `records_files`, Clang does not write the depfile. These give what it
// would have listed, or NULL if none is asked for, and the depfile's text for a list. The caller
// owns the results.
char **engine_compiler_dependencies(struct compiler *self);
char *engine_compiler_format_depfile(struct compiler *self, const char *const *paths, size_t count);

// Every path that the compiler has opened or looked for, found or not. The caller owns them.
char **engine_compiler_files_consulted(struct compiler *self);
// Whether __DATE__, __TIME__ or __TIMESTAMP__ was expanded. Like that, it needs `records_files`.
bool engine_compiler_read_clock(struct compiler *self);

G_END_DECLS
