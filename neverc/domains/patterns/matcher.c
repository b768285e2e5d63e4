// The matcher backtracks. Each step is given all that must fit after it, as a chain of goals on the
// stack, and returns whether all of that did.
#include "domains/patterns/matcher.h"

#include "domains/ast/written.h"
#include "domains/patterns/macro_uses.h"
#include "domains/patterns/sameness.h"
#include "engine/sema.h"

enum { MAX_NESTED_TESTS = 3 };

typedef struct goal {
  const term *terms;
  size_t term_count;
  const code *codes;
  size_t code_count;
  const struct goal *next;
  // Whether a run takes any number of codes here, rather than one.
  bool is_list;
  // If this is set, codes may be left over, and it gets their number.
  size_t *left_over;
} goal;

static bool solve(matcher *self, const goal *first);
static bool match(matcher *self, const term *wanted, const code *found, const goal *next);

static bool bind(matcher *self, size_t variable, const code *found, const goal *next) {
  if (self->bound[variable])
    return code_is_same(self->bound[variable], found) && solve(self, next);
  self->bound[variable] = found;
  bool solved = solve(self, next);
  self->bound[variable] = NULL;
  return solved;
}

static bool match_parts(matcher *self, const term *wanted, code_list parts, const goal *next) {
  bool is_list = wanted->kind == NODE_CallExpr || wanted->kind == NODE_InitListExpr ||
                 wanted->kind == NODE_CompoundStmt;
  // A declaration's last parts are the sizes of its arrays, which a type's variable takes in.
  size_t sizes;
  return solve(self, &(goal){wanted->parts, wanted->count, parts.items, parts.count, next, is_list,
                             wanted->kind == NODE_VarDecl ? &sizes : NULL});
}

static bool is_named(const term *wanted, const char *name) {
  return wanted->form == TERM_NAME && g_strcmp0(wanted->label.text, name) == 0;
}

static bool is_type_named(const term *wanted, const code *found) {
  if (is_named(wanted, type_typedef_name(found->type)))
    return true;
  ast_node *meant = found->is_value_type ? engine_sema_find_name(wanted->label.text, false) : NULL;
  return meant && node_is(meant, NODE_TypedefNameDecl) &&
         type_plain(node_type(meant)) == type_plain(found->type);
}

static bool match_tag(matcher *self, const term *wanted, const ast_type *type, const goal *next) {
  ast_node *tag = type_value(type_plain(type), AST_TYPE_DECLARATION).node;
  return tag && node_name(tag) && labels_are_equal(wanted->label, node_value(tag, AST_TAG)) &&
         match(self, wanted->parts, &(code){CODE_TEXT, .text = node_name(tag)}, next);
}

// A value's type counts by what it is, and may have more qualifiers. A spelt one counts as spelt.
static bool match_type(matcher *self, const term *wanted, const code *found, const goal *next) {
  ast_type *type = found->type;
  bool is_array = type_flag(type, AST_IS_ARRAY);
  unsigned qualifiers = is_array ? 0 : type_qualifiers(type);
  if ((wanted->qualifiers & ~type_qualifiers(type)) != 0)
    return false;
  code inner = *found;
  if (wanted->form == TERM_VARIABLE || wanted->form == TERM_RUN) {
    if (found->is_value_type || wanted->qualifiers)
      inner.type = type_value(type, AST_UNQUALIFIED).type;
    return bind(self, wanted->variable, &inner, next);
  }
  if (wanted->form == TERM_NAME)
    return is_type_named(wanted, found) && solve(self, next);
  if (!found->is_value_type && (qualifiers != wanted->qualifiers || type_typedef_name(type)))
    return false;
  inner.type = type_value(type, is_array ? AST_ELEMENT : AST_POINTEE).type;
  switch (wanted->form) {
  case TERM_BUILTIN_TYPE:
    return g_strcmp0(wanted->label.text, type_builtin_name(type)) == 0 && solve(self, next);
  case TERM_TAG_TYPE: return match_tag(self, wanted, type, next);
  case TERM_POINTER_TYPE:
    return inner.type && (!is_array || found->is_value_type) &&
           match(self, wanted->parts, &inner, next);
  case TERM_ARRAY_TYPE:
    return is_array &&
           (!wanted->label.kind || wanted->label.number == type_value(type, AST_LENGTH).number) &&
           match(self, wanted->parts, &inner, next);
  default: return false;
  }
}

const char *term_head_name(const term *self) {
  if (self->form == TERM_MACRO_LOOP || term_is(self, NODE_CallExpr))
    return term_head_name(self->parts);
  return self->form == TERM_NAME ? self->label.text : NULL;
}

static bool match_macro_use(matcher *self, const term *wanted, ast_node *node, macro_use_list uses,
                            const goal *next) {
  const char *name = term_head_name(wanted);
  for (const macro_use *use = uses.items; use < uses.items + uses.count; use++) {
    if (name && !g_str_equal(name, use->name))
      continue;
    code_list call = macro_use_as_call(*use, node);
    if (wanted->form == TERM_NAME ? !call.count && solve(self, next)
                                  : call.count && match_parts(self, wanted, call, next))
      return true;
  }
  return false;
}

// Such a macro may stand for several heads, of which the body is the last part of the last.
static bool match_macro_loop(matcher *self, const term *wanted, ast_node *loop, const goal *next) {
  macro_use_list uses = macro_uses_heading(loop);
  ast_node *body = loop;
  while (uses.count && body && !node_is(body, NODE_Expr) &&
         engine_source_related(engine_ast_own_token(body), SOURCE_EXPANSION) ==
             engine_source_related(engine_ast_own_token(loop), SOURCE_EXPANSION) &&
         !node_is_written(body))
    body = node_kind_of(body) == NODE_IfStmt
               ? node_part(body, AST_ELSE_BRANCH) ?: node_part(body, AST_THEN_BRANCH)
               : node_part(body, AST_BODY);
  code found = {CODE_NODE, body, .is_statement = true};
  return body && body != loop && macro_uses_of(loop).count == 0 &&
         match_macro_use(self, wanted->parts, loop, uses,
                         &(goal){wanted->parts + 1, 1, &found, 1, .next = next});
}

static bool is_zero_term(const term *self) {
  return is_named(self, "NULL") ||
         (term_is(self, NODE_IntegerLiteral) && *(const uint64_t *)self->label.text == 0);
}

static const term *tested_term(const term *self) {
  if (term_is(self, NODE_UnaryOperator) && g_str_equal(self->label.text, "!"))
    return self->parts;
  if (!term_is(self, NODE_BinaryOperator) ||
      !(g_str_equal(self->label.text, "==") || g_str_equal(self->label.text, "!=")))
    return NULL;
  return is_zero_term(&self->parts[1]) ? &self->parts[0]
         : is_zero_term(self->parts)   ? &self->parts[1]
                                       : NULL;
}

bool term_is_zero_test(const term *self) {
  return tested_term(self) != NULL;
}

static bool is_pointer(ast_node *value) {
  return type_flag(node_type(node_unwrapped(value)), AST_IS_POINTER);
}

static bool match_plain_test(matcher *self, const term *wanted, const code *found, zero_test test,
                             const goal *next) {
  const term *tested = tested_term(wanted);
  if (!tested)
    return found->is_condition && test.operand && !test.is_negated && wanted != self->root &&
           match(self, wanted, &(code){CODE_NODE, .node = test.operand}, next);
  if (!test.operand && found->is_condition)
    test.operand = found->node;
  bool needs_pointer = wanted->count == 2 &&
                       (is_named(&wanted->parts[0], "NULL") || is_named(&wanted->parts[1], "NULL"));
  return test.operand && test.is_negated != g_str_equal(wanted->label.text, "!=") &&
         (!needs_pointer || is_pointer(test.operand)) &&
         match(self, tested, &(code){CODE_NODE, .node = test.operand}, next);
}

// `!(x == 0)` and `!!x` are `x != 0`.
static zero_test inner_test(const matcher *self, zero_test outer) {
  ast_node *node = outer.operand ? node_unwrapped(outer.operand) : NULL;
  if (!node || !(self->macro_bodies || node_is_written(node)))
    return (zero_test){};
  shape form = shape_of(node_part(node, AST_STRIPPED));
  zero_test inner = zero_test_of(&form);
  inner.is_negated ^= outer.is_negated;
  return inner;
}

// Tries the other ways to write a test for zero. As a condition, `x` is one, namely `x != 0`.
static bool match_zero_test(matcher *self, const term *wanted, const code *found, zero_test test,
                            const goal *next) {
  if (match_plain_test(self, wanted, found, test, next))
    return true;
  zero_test inner = inner_test(self, test);
  for (int depth = 0; inner.operand && depth < MAX_NESTED_TESTS; depth++) {
    if (match_plain_test(self, wanted, found, inner, next))
      return true;
    inner = inner_test(self, inner);
  }
  return false;
}

static bool match_shape(matcher *self, const term *wanted, const shape *found, const goal *next) {
  if (!term_is(wanted, found->kind))
    return false;
  if (labels_are_equal(wanted->label, found->label) &&
      match_parts(self, wanted, found->parts, next))
    return true;
  if (!shape_mirror(found) || !g_str_equal(shape_mirror(found), wanted->label.text))
    return false;
  code swapped[] = {found->parts.items[1], found->parts.items[0]};
  return match_parts(self, wanted, (code_list){swapped, .count = 2}, next);
}

static bool is_open_block(const matcher *self, const ast_node *node) {
  return node_kind_of(node) == NODE_CompoundStmt && (self->macro_bodies || node_is_written(node));
}

// Braces do not matter, so a statement and a block are both lists of statements.
static bool match_block(matcher *self, const term *wanted, ast_node *statement, const goal *next) {
  code_list statements = {};
  statements_add(&statements, statement);
  while (statements.count == 1 && is_open_block(self, statements.items->node))
    statements = shape_of(statements.items->node).parts;
  return term_is(wanted, NODE_CompoundStmt)
             ? match_parts(self, wanted, statements, next)
             : statements.count == 1 && match(self, wanted, statements.items, next);
}

// In C23 `true` and `nullptr` are no macros.
static bool match_name(const term *wanted, ast_node *node) {
  node_kind kind = node_kind_of(node);
  if (kind != NODE_CXXBoolLiteralExpr && kind != NODE_CXXNullPtrLiteralExpr)
    return kind == NODE_DeclRefExpr && is_named(wanted, node_name(node));
  return is_named(wanted, node_values(node, AST_CODE).items->text);
}

static bool match_node(matcher *self, const term *wanted, const code *found, const goal *next) {
  ast_node *node = node_unwrapped(found->node);
  if (term_is(wanted, NODE_CompoundStmt) || is_open_block(self, node))
    return match_block(self, wanted, node, next);
  if (wanted->form == TERM_MACRO_LOOP)
    return match_macro_loop(self, wanted, node, next);
  if ((wanted->form == TERM_NAME || term_is(wanted, NODE_CallExpr)) &&
      match_macro_use(self, wanted, node, macro_uses_of(node), next))
    return true;
  if (!self->macro_bodies && !node_is_written(node))
    return match_zero_test(self, wanted, found, (zero_test){}, next);
  node = node_part(node, AST_STRIPPED);
  if (wanted->form == TERM_NAME && match_name(wanted, node))
    return solve(self, next);
  if (self->macro_bodies && is_named(wanted, "NULL") && !node_is_written(node))
    return node_flag(node, AST_IS_NULL) && is_pointer(node) && solve(self, next);
  if (!term_is(wanted, node_kind_of(node)) && !found->is_condition && !tested_term(wanted))
    return false;
  shape form = shape_of(node);
  return match_shape(self, wanted, &form, next) ||
         match_zero_test(self, wanted, found, zero_test_of(&form), next);
}

static bool match_variable(matcher *self, const term *wanted, const code *found, const goal *next) {
  if (found->form == CODE_ABSENT)
    return wanted->form == TERM_RUN && bind(self, wanted->variable, found, next);
  if (found->is_statement && kind_is_label(node_kind_of(found->node)))
    return false;
  if (bind(self, wanted->variable, found, next))
    return true;
  ast_node *node = found->is_condition ? node_unwrapped(found->node) : NULL;
  if (!node || !(self->macro_bodies || node_is_written(node)))
    return false;
  shape form = shape_of(node_part(node, AST_STRIPPED));
  return match_zero_test(self, wanted, found, zero_test_of(&form), next);
}

static bool match(matcher *self, const term *wanted, const code *found, const goal *next) {
  if (found->form == CODE_TYPE)
    return match_type(self, wanted, found, next);
  if (wanted->form == TERM_VARIABLE || wanted->form == TERM_RUN)
    return match_variable(self, wanted, found, next);
  if (found->form == CODE_NODE)
    return wanted->form != TERM_ABSENT && match_node(self, wanted, found, next);
  bool fits =
      found->form == CODE_TEXT ? is_named(wanted, found->text) : wanted->form == TERM_ABSENT;
  return fits && solve(self, next);
}

// The shortest run comes first.
static bool match_run(matcher *self, const goal *first) {
  goal rest = *first;
  rest.terms++;
  rest.term_count--;
  for (size_t count = rest.term_count ? 0 : first->code_count; count <= first->code_count;
       count++) {
    code run = {CODE_LIST, .items = first->codes, .count = count,
                .is_statement = first->terms->is_statement};
    rest.codes = first->codes + count;
    rest.code_count = first->code_count - count;
    size_t mark = results_mark();
    if (bind(self, first->terms->variable, &run, &rest))
      return true;
    results_release(mark);
  }
  return false;
}

static ast_type *type_of(const code *self) {
  ast_node *node = self->node ? node_unwrapped(self->node) : NULL;
  return node ? node_type(node) : self->type;
}

// The limits come last, since the variables in them may be bound anywhere.
static bool finish(matcher *self) {
  if (self->limit_count == 0)
    return self->accept(self);
  const type_limit *limit = &self->limits[--self->limit_count];
  const code *limited = self->bound[limit->variable];
  code type = {CODE_TYPE, .type = limited ? type_of(limited) : NULL, .is_value_type = true};
  bool solved = false;
  for (size_t i = 0; type.type && i < limit->types.count && !solved; i++)
    solved = match(self, &limit->types.items[i], &type, NULL);
  self->limit_count++;
  return solved;
}

static bool solve(matcher *self, const goal *first) {
  if (!first)
    return finish(self);
  if (first->term_count == 0) {
    if (first->left_over)
      *first->left_over = first->code_count;
    return (first->left_over || first->code_count == 0) && solve(self, first->next);
  }
  if (first->is_list && first->terms->form == TERM_RUN)
    return match_run(self, first);
  if (first->code_count == 0)
    return false;
  goal rest = *first;
  rest.terms++;
  rest.term_count--;
  rest.codes++;
  rest.code_count--;
  return match(self, first->terms, first->codes, &rest);
}

bool matcher_run(matcher *self, const term *reading, const code *codes, size_t count) {
  self->root = reading;
  self->left_over = 0;
  if (!reading->is_statement)
    return match(self, reading, codes, NULL);
  return solve(self, &(goal){reading->parts, reading->count, codes, count, .is_list = true,
                             .left_over = &self->left_over});
}
