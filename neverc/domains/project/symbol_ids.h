// What a declaration is known by in every file of a project.
#pragma once

#include "engine/ast.h"
#include "host/errors.h"

// Its ID is "PATH:KEY", or the key alone if it has no path. The strings are results, or interned.
typedef struct symbol_id {
  const char *path, *key, *name;
} symbol_id;

// Takes a declaration, or a node that refers to one by name.
NevercStatus symbol_id_of(ast_node *node, const char *argument, symbol_id *id);
