// Which values and memory are tainted on a path. A mark's key is a name BY_SYMBOL, and covers all
// that is reached from there, up to the next mark.
#pragma once

#include "domains/paths/forms.h"

// Where tainted data has come from: a call of a source, or, for a summary, the function's caller.
typedef struct taint_origin {
  const char *source;
  const ast_node *call;
  // A name BY_ORIGIN, in place of the two above.
  const char *input;
} taint_origin;

// A short list of origins. Null is clean.
typedef struct taint {
  const taint_origin *origin;
  const struct taint *rest;
} taint;

typedef struct taint_mark {
  const taint *taint;
  // The number that is stored there, if it is known. Checking that cleans the mark too.
  const path_value *number;
} taint_mark;

// Something that can be marked.
typedef struct taint_place {
  // Null if it cannot be, and then so is the root.
  const char *name;
  // The symbol or variable that the name starts with, or null for a global that has only a name.
  path_value *root;
} taint_place;

taint_place place_of_value(path_value *value, const char *steps);
taint_place place_of_operand(call_operand operand);
// Its name BY_ORIGIN if a caller can see it, or else null.
const char *place_as_shared(taint_place place);

const taint *taint_join(const taint *one, const taint *other);
// Of the place itself, and of that with all that is reached from it.
const taint *taint_at(facts_ref facts, taint_place place);
const taint *taint_within(facts_ref facts, taint_place place);
const taint *taint_of_value(facts_ref facts, path_value *value);
const taint *taint_of_operand(const execution_path *path, call_operand operand);

void marks_add(execution_path *path, taint_place place, const taint *added);
// Replaces the marks of the place and of all that is reached from it.
void marks_set(execution_path *path, taint_place place, const taint *given);
// Adds the marks that `from` has in `facts`, field by field.
void marks_copy(execution_path *path, facts_ref facts, taint_place from, taint_place to);
// Cleans the numbers that a value is made of.
void marks_clean_number(execution_path *path, path_value *value);

void marks_load(execution_path *path);
void marks_store(execution_path *path);
void marks_sweep(execution_path *path);
