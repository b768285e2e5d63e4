#include "domains/ast/kinds.h"

static const char *const NAMES[NODE_KIND_COUNT] = {
    [NODE_Stmt] = "Stmt",
    [NODE_Decl] = "Decl",
    [NODE_Attr] = "Attr",
#define STMT(kind, base) [NODE_##kind] = #kind,
#include "clang/AST/StmtNodes.inc"
#define DECL(kind, base) [NODE_##kind##Decl] = #kind "Decl",
#include "clang/AST/DeclNodes.inc"
#define ATTR(kind) [NODE_##kind##Attr] = #kind "Attr",
#include "clang/Basic/AttrList.inc"
};

static const uint16_t BASES[NODE_KIND_COUNT] = {
#define STMT(kind, base) [NODE_##kind] = NODE_##base,
#include "clang/AST/StmtNodes.inc"
#define DECL(kind, base) [NODE_##kind##Decl] = NODE_##base,
#include "clang/AST/DeclNodes.inc"
#define ATTR(kind) [NODE_##kind##Attr] = NODE_Attr,
#include "clang/Basic/AttrList.inc"
};

// The kinds that nodes can have, by category and by Clang's number for the class.
static const uint16_t *const EXACT_KINDS[] = {
    [AST_STMT] =
        (const uint16_t[]){
#define ABSTRACT_STMT(kind)
#define STMT(kind, base) NODE_##kind,
#include "clang/AST/StmtNodes.inc"
            NODE_NONE},
    [AST_DECL] =
        (const uint16_t[]){
#define ABSTRACT_DECL(kind)
#define DECL(kind, base) NODE_##kind##Decl,
#include "clang/AST/DeclNodes.inc"
            NODE_NONE},
    [AST_ATTR] =
        (const uint16_t[]){
#define ATTR(kind) NODE_##kind##Attr,
#include "clang/Basic/AttrList.inc"
            NODE_NONE},
};

node_kind node_kind_of(const ast_node *node) {
  return EXACT_KINDS[ast_category_of(node)][engine_ast_class_of(node)];
}

const char *node_kind_name(node_kind kind) {
  return NAMES[kind];
}

bool node_kind_is(node_kind kind, node_kind base) {
  while (kind != NODE_NONE && kind != base)
    kind = BASES[kind];
  return kind == base;
}

static GHashTable *kinds_by_name(void) {
  static GHashTable *kinds;
  if (g_once_init_enter(&kinds)) {
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (node_kind kind = NODE_Stmt; kind < NODE_KIND_COUNT; kind++)
      g_hash_table_insert(table, (char *)NAMES[kind], GUINT_TO_POINTER(kind));
    g_once_init_leave(&kinds, table);
  }
  return kinds;
}

static NevercStatus find_kind(const char *name, node_kind *kind) {
  *kind = GPOINTER_TO_UINT(g_hash_table_lookup(kinds_by_name(), name));
  return *kind ? OK : unknown_name("node kind", name, NAMES + 1, NODE_KIND_COUNT - 1);
}

NevercStatus kind_set_parse(const char *const *names, size_t count, kind_set *set) {
  if (count == 0)
    return bad_argument("kinds", "at least one node kind", "none");
  *set = (kind_set){};
  for (size_t i = 0; i < count; i++) {
    node_kind kind;
    TRY(find_kind(names[i], &kind));
    set->named[kind] = true;
  }
  return OK;
}

bool kind_set_has(const kind_set *set, node_kind kind) {
  while (kind != NODE_NONE && !set->named[kind])
    kind = BASES[kind];
  return kind != NODE_NONE;
}

static bool is_exact(node_kind kind) {
  for (size_t category = 0; category < G_N_ELEMENTS(EXACT_KINDS); category++)
    for (const uint16_t *exact = EXACT_KINDS[category]; *exact; exact++)
      if (*exact == kind)
        return true;
  return false;
}

NevercStatus node_kind_check_exact(const char *name, node_kind base) {
  node_kind kind;
  TRY(find_kind(name, &kind));
  if (!node_kind_is(kind, base))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' is no kind of %s", name, NAMES[base]);
  if (!is_exact(kind))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "'%s' is a base class, which only ast_visitor and ast_editor take", name);
  return OK;
}
