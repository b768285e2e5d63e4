// A plugin's C text on its way to the parser.
#pragma once

#include "domains/sema/draft.h"
#include "slots/sema.h"

// Checks the operands. Those that are local to a function must belong to `home`, which is null for
// text at file scope.
NevercStatus fragment_prepare(draft *home, const char *text, variant_list operands,
                              sema_fragment *fragment);

// Whether the node is a statement or expression of the draft that can stand on its own.
bool fragment_can_use_code(draft *home, const ast_node *node);

// Fails with the site's error, if it has one, and frees that.
NevercStatus site_status(sema_site *site, const char *subject);

// Companions are the top-level declarations that a plugin adds beside the draft. This compiles some
// at once, and reports any error. Code generation gets them after the draft.
NevercStatus companions_declare(draft *self, sema_fragment fragment, raw_location location,
                                GPtrArray *declarations);
// Keeps text to be compiled when the parser is next between top-level declarations.
void companions_defer(const char *text, raw_location location);
// Compiles what was deferred, and hands over all companions since the last call.
bool companions_collect(draft *self, GPtrArray *declarations);
