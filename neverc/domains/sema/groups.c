// Flattening groups (see draft.h) into their blocks. Left as blocks, they would end the lifetimes
// of their variables and compound literals too early.
#include "domains/sema/draft.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"

void place_overwrite(const place *where, const ast_node *old, ast_node *replacement) {
  if (node_is(where->parent, NODE_FunctionDecl))
    engine_sema_set_body(where->parent, replacement);
  for (const slot_link *link = where->slots; link; link = link->next)
    if (*link->slot == old)
      *link->slot = replacement;
}

bool draft_is_group(draft *self, const ast_node *node) {
  const place *where = draft_place(self, node);
  return where && where->is_group;
}

// Whether the node is a label or an attribute, whose statement belongs to the enclosing block.
static bool is_prefix(const ast_node *node) {
  return node_is(node, NODE_LabelStmt) || node_is(node, NODE_SwitchCase) ||
         node_is(node, NODE_AttributedStmt);
}

// Turns `label: {a; b}` into `label: a` and `b` on the stack, if that is what the statement is.
static bool split_labelled_group(draft *self, ast_node *statement, GPtrArray *stack) {
  ast_node *label = NULL;
  ast_node *body = statement;
  while (is_prefix(body)) {
    label = body;
    body = node_part(label, AST_BODY);
  }
  guint height = stack->len;
  if (label && draft_is_group(self, body))
    node_push_children(body, stack);
  if (stack->len == height)
    return false;
  engine_sema_set_body(label, node_pop(stack));
  g_ptr_array_add(stack, statement);
  return true;
}

static void flatten_in_block(draft *self, ast_node *block) {
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  bool changed = false;
  for (node_push_children(block, stack); stack->len > 0;) {
    ast_node *statement = node_pop(stack);
    if (draft_is_group(self, statement)) {
      node_push_children(statement, stack);
      changed = true;
    } else if (split_labelled_group(self, statement, stack)) {
      changed = true;
    } else {
      g_ptr_array_add(statements, statement);
    }
  }
  if (changed)
    place_overwrite(draft_place(self, block), block,
                    engine_sema_new_block((ast_node **)statements->pdata, statements->len, block));
}

// Whether a group has a block around it to join. The body of an `if` or a loop is its own block.
static bool joins_a_block(draft *self, const ast_node *group) {
  const ast_node *outer = draft_place(self, group)->parent;
  while (is_prefix(outer))
    outer = draft_place(self, outer)->parent;
  return node_is(outer, NODE_CompoundStmt);
}

static bool collect_block(void *blocks, ast_node *node) {
  if (node_is(node, NODE_CompoundStmt))
    g_ptr_array_add(blocks, node);
  return true;
}

void groups_flatten(draft *self) {
  g_autoptr(GPtrArray) blocks = g_ptr_array_new();
  node_walk(self->root, true, collect_block, blocks);
  // Inner blocks go first, while their slots are still those of the tree.
  while (blocks->len > 0) {
    ast_node *block = node_pop(blocks);
    if (!draft_is_group(self, block) || !joins_a_block(self, block))
      flatten_in_block(self, block);
  }
}
