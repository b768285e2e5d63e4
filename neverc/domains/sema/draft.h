// The draft is the top-level declaration that Clang has checked and has not yet generated code for.
// Only then can plugins edit it. Each of its nodes has a `place`, which records where the node is
// in the tree. A node that must not be replaced, such as a case label's value, is pinned.
//
// Clang's blocks cannot grow, so inserted statements are wrapped in a temporary block, a group.
// When the draft is finished, every group is flattened into the block around it.
#pragma once

#include "engine/sema.h"
#include "host/errors.h"

typedef struct slot_link {
  sema_slot slot;
  const struct slot_link *next;
} slot_link;

typedef struct place {
  ast_node *parent;
  // Every pointer to the node that its parent holds.
  const slot_link *slots;
  // Why the node and its subtree cannot be replaced, or null if they can.
  const char *pinned;
  // The node that most recently replaced it.
  ast_node *replacement;
  // For the clone of a `break` or `continue`, the loop or switch that it must stay in, or null.
  ast_node *loop;
  // False for a node that is built but not yet inserted, and for one that was removed.
  bool in_tree;
  // It is a whole statement, whose value nothing needs.
  bool is_statement;
  bool is_group;
} place;

typedef struct draft {
  ast_node *root;
  // From nodes to places. It is filled at first need.
  GHashTable *places;
  // Memory that lives as long as the draft.
  GPtrArray *memory;
  // Why none of it can be edited, or null.
  const char *refusal;
  // The last plugin that edited it.
  const struct plugin *editor;
  // How many nodes commits have verified so far.
  size_t verified_nodes;
  // The parser is reading a plugin's text.
  bool busy;
} draft;

// draft.c

void draft_begin(ast_node *root);
// Verifies the edits and flattens the groups. It reports its failure.
bool draft_finish(void);
// Null outside the editing phases.
draft *draft_current(void);

// Null for a node of another declaration.
const place *draft_place(draft *self, const ast_node *node);
// Whether the node is the declaration in the first clause of its parent, a `for`.
bool draft_declares_in_for(const ast_node *node, const ast_node *parent);
// Whether it is a function with its body.
bool draft_is_function(const draft *self);
// Whether an edit has taken the node out.
bool draft_has_dropped(const draft *self, const ast_node *node);
// Gives newly built nodes their places, outside the tree.
void draft_adopt(draft *self, ast_node *root, bool is_group);
// Puts one node where the other is. The current transaction can undo it.
NevercStatus draft_swap(draft *self, ast_node *old, ast_node *replacement);
// Gives a variable an adopted initialiser, and the type that goes with it. That can be undone too.
NevercStatus draft_initialize(draft *self, ast_node *variable, ast_node *value, ast_type *type);
void draft_bind_to_loop(draft *self, ast_node *jump, ast_node *loop);
// Pins the node, which may be null, and its subtree.
void draft_pin(draft *self, ast_node *node, const char *reason);
// Leaves its subtree as it is.
void draft_pin_alone(draft *self, ast_node *node, const char *reason);
void *draft_keep(draft *self, const void *data, size_t size);

// clone.c

// The clone is adopted.
NevercStatus draft_clone(draft *self, sema_site site, ast_node *original, ast_node **clone);

// rules.c

extern const char PINNED_IN_TYPE[], PINNED_IN_RUNNING_TYPE[];

// Pins those of the node's children that the compiler must know before the program runs.
void rules_pin_children(draft *self, ast_node *node);
// Null if it can be replaced.
const char *rules_why_irreplaceable(draft *self, const ast_node *node);
// Whether it is ordinary code of the running program, and only its place keeps it from being
// replaced.
bool rules_is_out_of_reach(draft *self, const ast_node *node);
// Null if the declaration can be given an initialiser.
const char *rules_why_uninitializable(draft *self, const ast_node *node);
bool rules_is_automatic(const ast_node *variable);
// Whether any value of its type could stand in for the expression.
bool rules_is_value(const ast_node *expression);
// Whether an lvalue could stand in for the expression.
bool rules_is_plain_object(const ast_node *expression);
// The replaceable conversion that turns an lvalue, array or function into a value, or null.
ast_node *rules_load_of(draft *self, const ast_node *expression);

// verify.c

// Checks that variables, labels, cases and jumps still belong where they stand.
NevercStatus verify_draft(draft *self);

// groups.c

bool draft_is_group(draft *self, const ast_node *node);
void groups_flatten(draft *self);
// Writes `replacement` wherever `old` is pointed to.
void place_overwrite(const place *where, const ast_node *old, ast_node *replacement);
