// The syntax tree of the current task's translation unit.
#pragma once

#include "engine/source.h"

G_BEGIN_DECLS

// A clang::Stmt, Decl or Attr, with its category in the pointer's low bits.
typedef struct ast_node ast_node;
// A clang::QualType as an opaque pointer.
typedef struct ast_type ast_type;

typedef enum ast_category { AST_STMT, AST_DECL, AST_ATTR, AST_CATEGORY_MASK } ast_category;

static inline ast_category ast_category_of(const ast_node *node) {
  return (ast_category)((uintptr_t)node & AST_CATEGORY_MASK);
}

// The number of its class among those of its category, in the order of Clang's lists.
unsigned engine_ast_class_of(const ast_node *node);

// Null until parsing is about to start, and in tasks that parse nothing.
ast_node *engine_ast_unit(void);
bool engine_ast_is_parsing(void);
// The unit's child after `previous`, or its first one for null.
ast_node *engine_ast_next_top_level(const ast_node *previous);
void engine_ast_append_children(const ast_node *node, GPtrArray *children);
// An initialiser list can have millions of children, so a walk takes them one at a time. Other
// nodes have no elements. An element may be null.
size_t engine_ast_element_count(const ast_node *node);
ast_node *engine_ast_element(const ast_node *list, size_t index);

G_END_DECLS
