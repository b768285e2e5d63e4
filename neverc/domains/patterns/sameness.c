#include "domains/patterns/sameness.h"

#include "domains/ast/ranges.h"
#include "domains/ast/written.h"
#include "domains/patterns/macro_uses.h"

// Below this many levels the tokens are compared, which takes no stack.
enum { MAX_DEPTH = 100 };

raw_range code_characters(const code *self) {
  if (self->form == CODE_LIST && self->count) {
    raw_range all = {code_characters(self->items).begin,
                     .end = code_characters(&self->items[self->count - 1]).end};
    return all.begin && all.end ? engine_source_exact_characters(all) : (raw_range){};
  }
  if (self->form != CODE_NODE || self->argument.begin)
    return self->argument;
  ast_node *node = self->is_statement ? self->node : node_unwrapped(self->node);
  return engine_source_exact_characters(self->is_statement ? node_statement_range(node)
                                                           : node_value(node, AST_RANGE).range);
}

// A named constant that happens to be zero is not a way to write a test.
static bool is_zero(ast_node *node) {
  node = node_unwrapped(node);
  if (node_kind_of(node) == NODE_IntegerLiteral)
    return node_is_written(node) && node_flag(node, AST_IS_NULL);
  return !type_flag(node_type(node), AST_IS_INTEGER) && node_flag(node, AST_IS_NULL);
}

zero_test zero_test_of(const shape *self) {
  const code *parts = self->parts.items;
  if (self->kind == NODE_UnaryOperator && g_str_equal(self->label.text, "!"))
    return (zero_test){parts->node, true};
  if (self->kind != NODE_BinaryOperator ||
      !(g_str_equal(self->label.text, "==") || g_str_equal(self->label.text, "!=")))
    return (zero_test){};
  return (zero_test){is_zero(parts[1].node)   ? parts[0].node
                     : is_zero(parts[0].node) ? parts[1].node
                                              : NULL,
                     *self->label.text == '='};
}

static const char *text_of(const code *self) {
  if (self->form == CODE_TEXT)
    return self->text;
  if (self->form == CODE_TYPE)
    return type_text(self->type);
  raw_range characters = code_characters(self);
  return characters.begin ? tokens_of(characters) : NULL;
}

static ast_node *declaration_of(const code *self) {
  ast_node *node = self->node ? node_unwrapped(self->node) : NULL;
  if (node && node_kind_of(node) == NODE_DeclRefExpr)
    node = node_part(node, AST_DECLARATION);
  return node && ast_category_of(node) == AST_DECL ? node_part(node, AST_FIRST_DECLARATION) : NULL;
}

static bool is_same(const code *one, const code *other, int depth);

static bool are_same(const code *ones, size_t count, const code *others, size_t other_count,
                     int depth) {
  for (size_t i = 0; i < count && count == other_count; i++)
    if (!is_same(&ones[i], &others[i], depth))
      return false;
  return count == other_count;
}

static bool shapes_are_same(const shape *one, const shape *other, int depth) {
  zero_test test = zero_test_of(one), other_test = zero_test_of(other);
  if (test.operand && other_test.operand)
    return test.is_negated == other_test.is_negated &&
           is_same(&(code){CODE_NODE, .node = test.operand},
                   &(code){CODE_NODE, .node = other_test.operand}, depth);
  if (one->kind != other->kind)
    return false;
  const code *parts = one->parts.items, *others = other->parts.items;
  if (labels_are_equal(one->label, other->label) &&
      are_same(parts, one->parts.count, others, other->parts.count, depth))
    return true;
  return shape_mirror(one) && g_str_equal(shape_mirror(one), other->label.text) &&
         is_same(&parts[1], &others[0], depth) && is_same(&parts[0], &others[1], depth);
}

static code without_braces(code self) {
  while (self.form == CODE_NODE && node_kind_of(self.node) == NODE_CompoundStmt) {
    code_list statements = shape_of(self.node).parts;
    if (statements.count != 1 || !node_is_written(self.node))
      break;
    self = *statements.items;
  }
  return self;
}

static bool texts_are_same(const code *one, const code *other) {
  const char *text = text_of(one);
  return text && g_strcmp0(text, text_of(other)) == 0;
}

static bool nodes_are_same(code one, code other, int depth) {
  ast_node *node = node_unwrapped(one.node), *other_node = node_unwrapped(other.node);
  bool is_macro_use = (!node_is_written(node) || !node_is_written(other_node)) &&
                      code_characters(&one).begin && code_characters(&other).begin;
  if (is_macro_use || depth == MAX_DEPTH)
    return texts_are_same(&one, &other);
  // In a macro's body the parentheses are still there.
  node = node_part(node, AST_STRIPPED);
  other_node = node_part(other_node, AST_STRIPPED);
  if (node_kind_of(node) == NODE_DeclRefExpr)
    return declaration_of(&(code){.node = node}) == declaration_of(&(code){.node = other_node});
  shape form = shape_of(node), other_form = shape_of(other_node);
  return form.kind == NODE_NONE
             ? node_kind_of(node) == node_kind_of(other_node) && texts_are_same(&one, &other)
             : shapes_are_same(&form, &other_form, depth + 1);
}

static bool is_same(const code *one, const code *other, int depth) {
  if (one->form == CODE_TEXT || other->form == CODE_TEXT) {
    // Two declarations are alike by their names, but a use must be of that very one.
    if (one->form != other->form && one->node && other->node)
      return declaration_of(one) == declaration_of(other);
    return texts_are_same(one, other);
  }
  if (one->form != other->form)
    return false;
  switch (one->form) {
  case CODE_NODE: return nodes_are_same(without_braces(*one), without_braces(*other), depth);
  case CODE_TYPE: return type_plain(one->type) == type_plain(other->type);
  case CODE_LIST: return are_same(one->items, one->count, other->items, other->count, depth);
  default: return true;
  }
}

bool code_is_same(const code *one, const code *other) {
  return is_same(one, other, 0);
}
