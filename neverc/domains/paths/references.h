// Which functions, variables and fields each function of the unit refers to. A checker explores
// only the functions that can lead to what it watches.
#pragma once

#include "engine/ast.h"

typedef struct references {
  // The definitions outside system headers, callers before their callees.
  GPtrArray *functions;
  // From a first declaration to a GPtrArray of those of the functions and globals that refer to it.
  GHashTable *users;
  // The first declarations of the functions whose bodies are short, and have no loop.
  GHashTable *small;
  // From a variable or field to a GPtrArray of the expressions that assign a function to it.
  GHashTable *assigned;
  // Whether there is one of those, or a global's initialiser has the address of a function.
  bool has_function_tables;
} references;

// They are found once in each task.
const references *unit_references(void);

// The set of the first declarations that pass the test, and of all that lead to one.
GHashTable *references_reaching(bool (*test)(void *data, const ast_node *declaration), void *data);

// The set of the first declarations of the functions that other units can call.
GHashTable *external_functions(void);

ast_node *first_declaration(const ast_node *declaration);
// The definition that has the function's body, or null.
ast_node *function_definition(const ast_node *function);
bool variable_is_automatic(const ast_node *variable);
// The function that an expression such as `f` or `&f` names, or null. It may be given null.
ast_node *function_named_by(ast_node *expression);
bool function_is_external(const ast_node *function);
// As a programmer would call it: `memcpy` for `__builtin___memcpy_chk`. It is in result memory.
const char *function_plain_name(const ast_node *function);
