// A pattern once it is parsed. It belongs to no unit and never changes, so threads share it.
#pragma once

#include "domains/ast/kinds.h"
#include "engine/ast_properties.h"

enum { MAX_VARIABLES = 64 };

// The metavariables that the texts of one pattern share. Each `$_` and `...` is one of its own.
typedef struct variable_table {
  size_t count;
  struct variable {
    // Interned, and without the dollar.
    const char *name;
    // How often the pattern itself has it.
    unsigned uses;
  } items[MAX_VARIABLES];
} variable_table;

typedef enum term_form {
  // A part that is left out, such as an `else`.
  TERM_ABSENT,
  TERM_VARIABLE,
  // A variable for any number of statements, arguments or initialisers.
  TERM_RUN,
  // A name that the unit may give to anything, a macro included.
  TERM_NAME,
  // A node with this kind, label and parts; see shapes.h.
  TERM_NODE,
  // A macro that heads a loop. Its parts are the use, as a call, and the body.
  TERM_MACRO_LOOP,
  // The label is its name.
  TERM_BUILTIN_TYPE,
  // The label is the keyword, and the part is the name.
  TERM_TAG_TYPE,
  TERM_POINTER_TYPE,
  TERM_ARRAY_TYPE,
} term_form;

typedef struct term {
  term_form form;
  node_kind kind;
  ast_value label;
  size_t variable;
  // Of a type; see type_qualifiers.
  unsigned qualifiers;
  bool is_statement;
  const struct term *parts;
  size_t count;
} term;

// C's grammar depends on which names are types, and only a unit can say. So a text has a reading
// for each answer under which it parses. A reading of statements is a block that holds them.
typedef struct readings {
  term *items;
  size_t count;
} readings;

static inline bool term_is(const term *self, node_kind kind) {
  return self->form == TERM_NODE && self->kind == kind;
}

// The index of the variable with this name, or -1.
int variable_find(const variable_table *table, const char *name);

// Each adds the text's variables to the table. An error shows the text, with a caret.
NevercStatus readings_of_code(const char *text, variable_table *table, readings *result);
NevercStatus readings_of_type(const char *text, variable_table *table, readings *result);
