// A module's symbols, what each refers to, and the clusters that must or should stay together.
#pragma once

#include "domains/split/survey.h"

#include <glib.h>
#include <llvm-c/Types.h>

typedef struct split_node split_node;
struct split_node {
  LLVMValueRef value;
  // In the parts. Clang numbers its literals, so theirs are made from their contents instead,
  // unless `keeps_names` was asked for.
  char *name;
  size_t position;
  // Of a function that is defined. A cluster's head records a line if any member does.
  source_facts source;
  GPtrArray *references;
  // Of a local symbol: the one symbol that refers to it, if there is only one.
  split_node *sole_user;
  size_t user_count;
  // In instructions.
  size_t size;
  // About what the inliner will count, once the statics that only it calls are inlined into it.
  size_t weight;
  // Leads to the head of its cluster, which has the cluster's size.
  split_node *leader;
  size_t cluster_size;
  bool has_block_address;
  // Whether LLVM's last passes may warn about it.
  bool may_draw_warning;
  // For the plan.
  struct split_part *owner;
  bool is_shared;
};

typedef struct split_graph {
  // Definitions and declarations, in the module's order, apart from the lists of used symbols.
  GPtrArray *nodes;
  GHashTable *by_value;
} split_graph;

// NULL if a function holds the address of another's block.
split_graph *split_graph_new(LLVMModuleRef module, bool keeps_names);
void split_graph_free(split_graph *self);

split_node *split_head_of(split_node *node);

enum { SPLIT_USED, SPLIT_COMPILER_USED, SPLIT_USED_LIST_COUNT };
extern const char *const SPLIT_USED_LISTS[SPLIT_USED_LIST_COUNT];

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator.
#define EACH_NODE(each, array)                                                                     \
  for (size_t each##_at = 0; each##_at < (array)->len; each##_at++)                                \
    for (split_node *each = (array)->pdata[each##_at]; each; each = NULL)
// NOLINTEND(bugprone-macro-parentheses)
