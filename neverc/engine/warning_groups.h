// Plugins' tags as warning groups of Clang's, and the places that decide how a finding is reported.
#pragma once

#include "engine/diagnostic.h"

G_BEGIN_DECLS

// Whether -W and the pragmas should take the name, though Clang may have no such group.
bool tag_is_known(const char *name);
// The tag that the name is a misspelling of, or null. It lasts as long as the process.
const char *tag_suggest(const char *name);

// The current unit's `#pragma clang diagnostic`, in order. A `group` is what follows -W.
void pragmas_on_push(raw_location at);
void pragmas_on_pop(raw_location at);
void pragmas_on_mapping(raw_location at, severity level, const char *group);

// For a location in a macro, the place one expansion further out. That of an argument is the
// parameter in the macro's definition. Gives 0 for a location in a file.
raw_location engine_source_immediate_expansion(raw_location location);
// The files that the current unit has read, apart from system headers. The caller owns them.
char **engine_source_user_files(void);

G_END_DECLS
