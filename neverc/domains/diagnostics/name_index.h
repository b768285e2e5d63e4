// What each name of a finished unit stands for, and where it is written.
#pragma once

#include "engine/ast.h"

typedef enum name_space { SPACE_ORDINARY, SPACE_TAG, SPACE_LABEL, SPACE_MEMBER } name_space;

// Members have their struct for a scope, and labels their function. That of the file is NULL.
typedef struct name_scope {
  const struct name_scope *outer;
  // Its first and last token.
  raw_location begin, end;
} name_scope;

typedef struct declared {
  const name_scope *scope;
  raw_location location;
} declared;

// A variable, function, type, member, constant or label, with all its declarations.
typedef struct entity {
  struct word *word;
  name_space space;
  ast_node *node;
  GArray *declarations; // declared.
  GArray *mentions;     // raw_location, those of the declarations too.
  bool has_linkage, is_external, has_asm_label;
  // What it is being renamed to, or NULL.
  struct word *new_word;
  // Of kept_name. Unless it is renamed in the end, other units must leave these places alone.
  GArray *kept_names;
} entity;

// All that the unit does with one spelling.
typedef struct word {
  const char *text;
  // Those that have this name, and those that are to get it.
  GPtrArray *entities, *newcomers;
  // raw_range: the uses of macros that make a string of it, and that name an alias's target so.
  GArray *stringifications, *alias_targets;
  raw_location in_assembly;
  bool has_been_asked_for;

  // From the text of the user's files; see written_names.h.
  GArray *written;         // written_name.
  GArray *parameter_of;    // raw_range of the macro definitions that have such a parameter.
  GHashTable *entities_at; // From the text of a token to a GPtrArray of what it stands for.
} word;

typedef struct name_index {
  GHashTable *words, *entities;
  GPtrArray *scopes;
  // The text of each token that names an attribute, and the ends of those that `##` takes.
  GHashTable *attribute_names, *pasted_edges;
} name_index;

// It is made at first use in a task.
name_index *name_index_of_unit(void);
word *name_index_word(name_index *self, const char *text, size_t length);
// NULL if the declaration has no name.
entity *name_index_entity(name_index *self, ast_node *declaration);

// Whether the location is from `begin` to the scope's end.
bool scope_has_from(const name_scope *self, raw_location begin, raw_location location);
bool scope_is_inside(const name_scope *self, const name_scope *outer);
// Where the token is in its file's text. It is the same each time that the file is included.
const char *spelled_text(raw_location location);
// Whether one of the raw_range has the location, or the macro's use that it comes from.
bool ranges_have(const GArray *ranges, raw_location location);

// The text after any backslashes that join lines.
const char *skip_splices(const char *text);
// A copy of a name without them, for g_free.
char *name_without_splices(const char *text, size_t length);

static inline bool is_name_character(char each) {
  return g_ascii_isalnum(each) || each == '_' || each == '$' || (each & 0x80);
}
