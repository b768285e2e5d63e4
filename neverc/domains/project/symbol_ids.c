#include "domains/project/symbol_ids.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/diagnostics/source_text.h"
#include "slots/sema.h"

static raw_location location_of(const ast_node *declaration) {
  return node_value(declaration, AST_LOCATION).range.begin;
}

static struct source_point point_of(const ast_node *declaration) {
  return source_point_of(&(source_place){.location = location_of(declaration)});
}

// Machines keep their system headers in different folders.
static const char *path_of(const ast_node *declaration) {
  raw_location location = location_of(declaration);
  if (location && engine_source_has(location, SOURCE_IN_SYSTEM_HEADER))
    return "<system>";
  const struct source_text *file = point_of(declaration).file;
  return file && file->path ? file->path : "<generated>";
}

static const char *with_place(const char *name, const ast_node *declaration) {
  struct source_point at = point_of(declaration);
  size_t column = at.file ? at.offset - source_text_line_start(at.file, at.line) : 0;
  return result_printf("%s@%u:%zu", name, at.line + 1, column + 1);
}

static const char *own_key(const ast_node *declaration) {
  const char *name = node_name(declaration);
  if (!node_is(declaration, NODE_TagDecl))
    return name ?: with_place("", declaration);
  ast_values alias = node_values(declaration, AST_TYPEDEF_NAME);
  name = name ?: (alias.count && alias.items->size ? alias.items->text : NULL);
  return result_printf("%s %s", node_value(declaration, AST_TAG).text,
                       name ?: with_place("", declaration));
}

static ast_node *enclosing(const ast_node *node, node_kind kind) {
  ast_node *above = node_parent(node);
  while (above && !node_is(above, kind))
    above = node_parent(above);
  return above;
}

// The blocks of a function may each declare the same name.
static const char *qualified_key(const ast_node *declaration) {
  const char *key = own_key(declaration);
  if (node_value(declaration, AST_LINKAGE).text)
    return key;
  bool is_field = node_is(declaration, NODE_FieldDecl);
  const ast_node *outer = enclosing(declaration, is_field ? NODE_RecordDecl : NODE_FunctionDecl);
  if (!outer)
    return key;
  return result_printf("%s.%s", qualified_key(outer),
                       is_field ? key : with_place(key, declaration));
}

NevercStatus symbol_id_of(ast_node *node, const char *argument, symbol_id *id) {
  ast_node *named = node_is(node, NODE_NamedDecl) ? node : node_part(node, AST_DECLARATION);
  if (!named)
    return bad_argument(argument, "a declaration, or a node that names one", "a %s",
                        node_kind_text(node));
  *id = (symbol_id){.name = node_name(named) ?: ""};
  if (g_strcmp0(node_value(named, AST_LINKAGE).text, "external") == 0) {
    id->key = id->name;
    return sema_get_symbol_name(named, &id->key);
  }
  ast_node *home = node_part(named, AST_DEFINITION) ?: node_part(named, AST_FIRST_DECLARATION);
  id->key = qualified_key(home);
  // Files that do not see a struct's definition know it by its tag alone.
  if (!node_is(home, NODE_TagDecl) || !*id->name || strchr(id->key, '@'))
    id->path = path_of(home);
  return OK;
}
