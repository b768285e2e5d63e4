// Names for values and for the memory that they point to. All are from unique_text.
//
// A name is a root and then steps. The roots are `$7`, a symbol; `n#7`, the address of a local
// variable; `%0`, that of a parameter; and `@g`, that of a global. The steps are `.field`, `[3]`,
// and `*` for the value that is stored there. So `%0*.lock` is `&first->lock`.
#pragma once

#include "domains/paths/facts.h"

typedef enum naming {
  // A symbol has its own name, and the elements of an array have the array's.
  BY_SYMBOL,
  // A symbol is named for where it was read from. Such a name outlasts an unknown call, after
  // which the analyser reads new symbols from the same places.
  BY_ORIGIN,
} naming;

// Null for a value that has no identity, such as a number.
const char *place_name(const path_value *value, naming style);
// Whether `name` is `outer`, or is reached from it.
bool place_is_within(const char *name, const char *outer);
// Whether the name means the same to a caller: its root is a global, or a parameter's value.
bool place_is_shared(const char *name);
// The variable or symbol that an address is in.
path_value *place_root(path_value *value);

// The value as C would write it, with `?` for what has no name.
const char *value_text(const path_value *value);
// The same for the object at an address.
const char *object_text(const path_value *address);
const char *node_text(const ast_node *node);

// Forgets the names of the last function's values.
void places_enter(const ast_node *function);
