// The kinds of nodes, from Clang's own lists.
#pragma once

#include "engine/ast.h"
#include "host/errors.h"

typedef enum node_kind {
  NODE_NONE,
  NODE_Stmt,
  NODE_Decl,
  NODE_Attr,
#define STMT(kind, base) NODE_##kind,
#include "clang/AST/StmtNodes.inc"
#define DECL(kind, base) NODE_##kind##Decl,
#include "clang/AST/DeclNodes.inc"
#define ATTR(kind) NODE_##kind##Attr,
#include "clang/Basic/AttrList.inc"
  NODE_KIND_COUNT
} node_kind;

node_kind node_kind_of(const ast_node *node);
const char *node_kind_name(node_kind kind);
// Whether `kind` is `base` or derives from it.
bool node_kind_is(node_kind kind, node_kind base);

static inline bool node_is(const ast_node *node, node_kind base) {
  return node_kind_is(node_kind_of(node), base);
}

static inline const char *node_kind_text(const ast_node *node) {
  return node_kind_name(node_kind_of(node));
}

// The kinds that a plugin named. Each includes the kinds that derive from it.
typedef struct kind_set {
  bool named[NODE_KIND_COUNT];
} kind_set;

NevercStatus kind_set_parse(const char *const *names, size_t count, kind_set *set);
bool kind_set_has(const kind_set *set, node_kind kind);

// Fails unless nodes can have exactly this kind, and it derives from `base`.
NevercStatus node_kind_check_exact(const char *name, node_kind base);
