// What the assembler's parser asks of the tables, for files and for inline assembly alike.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

bool assembly_parse_wanted(void);
// Returns the text to parse in its place, which the caller frees, or null to keep it.
GString *assembly_filter_input(const char *name, const char *text, size_t size);

// Inline assembly is being passed on as it is.
void assembly_note_unparsed(void);

// The plugin directives in turn, then null. The cursor starts at 0.
const char *assembly_next_directive(size_t *cursor);
// Returns the text that stands for a directive, which the caller frees.
char *assembly_expand_directive(const char *name, const char *arguments, const char *file);

G_END_DECLS
