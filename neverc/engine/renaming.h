// What renaming must know of the current unit, beyond its tree.
#pragma once

#include "engine/ast.h"

G_BEGIN_DECLS

typedef struct word_facts {
  bool is_keyword, is_builtin;
  // The last place where it was defined as a macro, if it ever was.
  bool is_macro;
  raw_location macro_location;
} word_facts;

word_facts engine_describe_word(const char *word);

// Adds the raw_location at which each file starts, once for each time that it was entered.
void engine_list_file_starts(GArray *starts);

// Some tokens of a macro's argument that have taken the place of a parameter. Both are places where
// text is written.
typedef struct substitution {
  raw_location argument, parameter;
  uint32_t length;
} substitution;

void engine_each_substitution(void (*visit)(void *data, substitution each), void *data);

// Where a `cleanup` attribute names its function.
raw_location engine_cleanup_argument(const ast_node *attribute);
// The location of a token of a string literal that the `#` operator has made, or 0.
raw_location engine_stringified_part(const ast_node *literal);

G_END_DECLS
