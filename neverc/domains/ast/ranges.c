#include "domains/ast/ranges.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "engine/code_text.h"

static bool ends_before_its_semicolon(const ast_node *node) {
  while (node && !node_is(node, NODE_Expr)) {
    switch (node_kind_of(node)) {
    case NODE_ReturnStmt:
    case NODE_BreakStmt:
    case NODE_ContinueStmt:
    case NODE_GotoStmt:
    case NODE_IndirectGotoStmt:
    case NODE_DoStmt:
    case NODE_GCCAsmStmt: return true;
    case NODE_IfStmt:
      node = node_part(node, AST_ELSE_BRANCH) ?: node_part(node, AST_THEN_BRANCH);
      break;
    default: node = node_part(node, AST_BODY);
    }
  }
  return node != NULL;
}

raw_range node_statement_range(const ast_node *node) {
  raw_range range = node_value(node, AST_RANGE).range;
  if (ast_category_of(node) != AST_STMT || !range.begin || !range.end ||
      !ends_before_its_semicolon(node))
    return range;
  raw_range exact = engine_source_exact_characters(range);
  if (!exact.begin)
    return range;
  source_position end = engine_source_position_of(exact.end);
  if (!engine_find_semicolon(end.text, end.size, &end.offset))
    return range;
  raw_range whole = {range.begin, end.start + end.offset, true};
  // In a macro's argument, only places in the file give both ends.
  if (range.begin != exact.begin && engine_source_exact_characters(whole).begin != exact.begin)
    whole.begin = exact.begin;
  return whole;
}

raw_range node_range(const ast_node *node) {
  return node_is(node, NODE_Expr) ? node_value(node, AST_RANGE).range : node_statement_range(node);
}
