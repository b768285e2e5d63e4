// The nodes of the current unit, by the characters that they were written with.
#pragma once

#include "domains/diagnostics/snippets.h"
#include "engine/ast.h"

typedef enum code_role {
  CODE_OTHER,
  CODE_EXPRESSION,
  // An expression among arguments or initialisers, and one that is called.
  CODE_LIST_ITEM,
  CODE_CALLEE,
  // With its `;`. An expression that is a statement has both kinds of piece.
  CODE_STATEMENT,
} code_role;

typedef struct code_piece {
  raw_location begin, end;
  ast_node *node;
  code_role role;
  // What its place asks for. A macro's argument has the most that any of its places does.
  binding need;
  // The nearest piece around it, or NULL.
  const struct code_piece *outer;
} code_piece;

typedef struct code_pieces {
  const code_piece *items;
  size_t count;
} code_pieces;

static inline bool piece_is_expression(const code_piece *piece) {
  return piece && piece->role != CODE_OTHER && piece->role != CODE_STATEMENT;
}

// These take characters of a file. The results last until the parser goes on.
const code_piece *code_map_exact(raw_range range);
// The smallest piece that has more than the range, or that has an empty range strictly inside.
const code_piece *code_map_around(raw_range range);
// The pieces that start in the range, outer ones first.
code_pieces code_map_from(raw_range range);
