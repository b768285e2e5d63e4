#include "domains/sema/draft.h"

#include "domains/ast/flow_graph.h"
#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "host/diagnostics.h"
#include "host/task.h"
#include "host/transaction.h"

static const char PINNED_BY_SHARING[] = "an edit has put it in two places";

static draft *task_draft(void) {
  static const task_local_type type = {sizeof(draft), NULL};
  return task_local(&type);
}

void draft_begin(ast_node *root) {
  *task_draft() = (draft){.root = root};
}

draft *draft_current(void) {
  draft *self = task_draft();
  return self->root ? self : NULL;
}

bool draft_is_function(const draft *self) {
  return node_is(self->root, NODE_FunctionDecl) && node_part(self->root, AST_BODY);
}

bool draft_declares_in_for(const ast_node *node, const ast_node *parent) {
  return node_kind_of(parent) == NODE_ForStmt && node_kind_of(node) == NODE_DeclStmt &&
         node == node_part(parent, AST_INIT);
}

void *draft_keep(draft *self, const void *data, size_t size) {
  void *copy = g_memdup2(data, size);
  g_ptr_array_add(self->memory, copy);
  return copy;
}

static place *find(const draft *self, const ast_node *node) {
  return g_hash_table_lookup(self->places, node);
}

typedef struct place_record {
  ast_node *node;
  place *where, before;
} place_record;

static void restore_place(void *data) {
  const place_record *record = data;
  *record->where = record->before;
  node_set_parent(record->node, record->before.parent);
}

static place *add_place(draft *self, ast_node *node) {
  place *where = g_new0(place, 1);
  g_hash_table_insert(self->places, node, where);
  return where;
}

// The node's place, for changing. Once a plugin edits, the change can be undone.
static place *place_to_change(draft *self, ast_node *node) {
  place *where = find(self, node);
  if (!where)
    where = add_place(self, node);
  if (self->editor)
    undo_log(restore_place, &(place_record){node, where, *where}, sizeof(place_record));
  return where;
}

typedef struct pin_request {
  draft *owner;
  const char *reason;
} pin_request;

static bool pin_node(void *data, ast_node *node, ast_node *) {
  const pin_request *request = data;
  const place *where = find(request->owner, node);
  if (where && where->pinned)
    return false;
  place_to_change(request->owner, node)->pinned = request->reason;
  return true;
}

void draft_pin(draft *self, ast_node *node, const char *reason) {
  if (node)
    node_visit(node, (tree_visitor){.enter = pin_node, .data = &(pin_request){self, reason}});
}

void draft_pin_alone(draft *self, ast_node *node, const char *reason) {
  pin_node(&(pin_request){self, reason}, node, NULL);
}

// A request to record the places of a subtree that enters the tree.
typedef struct place_request {
  draft *owner;
  // The parent of the subtree.
  ast_node *parent;
  // The existing nodes that move into the subtree. Any other existing node in it is then in the
  // tree twice.
  GHashTable *moving;
} place_request;

static bool place_node(void *data, ast_node *node, ast_node *parent) {
  const place_request *request = data;
  draft *self = request->owner;
  const place *known = find(self, node);
  bool was_in_tree = known && known->in_tree;
  if (was_in_tree && !(request->moving && g_hash_table_remove(request->moving, node))) {
    draft_pin(self, node, PINNED_BY_SHARING);
    return false;
  }
  place *where = place_to_change(self, node);
  where->parent = parent ? parent : request->parent;
  where->in_tree = true;
  where->is_statement =
      node_is_statement_of(node, where->parent) || draft_declares_in_for(node, where->parent);
  // A pinned node may be in the tree twice, so its other slots stay valid.
  if (!where->pinned)
    where->slots = NULL;
  if (self->editor)
    node_set_parent(node, where->parent);
  return !was_in_tree;
}

static void add_slot(void *data, sema_slot slot) {
  draft *self = data;
  if (find(self, *slot)) {
    place *where = place_to_change(self, *slot);
    where->slots = draft_keep(self, &(slot_link){slot, where->slots}, sizeof(slot_link));
  }
}

// The last statement of `({ ... })` gives its value.
static void mark_result(draft *self, const ast_node *statement_expression) {
  ast_node *node = node_part(statement_expression, AST_BODY);
  place_to_change(self, node)->is_statement = false;
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  engine_ast_append_children(node, statements);
  for (node = node_pop(statements); node;
       node = node_is(node, NODE_Expr) ? NULL : node_part(node, AST_BODY))
    place_to_change(self, node)->is_statement = false;
}

static void place_children(void *data, ast_node *node) {
  draft *self = ((place_request *)data)->owner;
  node_kind outer = node_kind_of(find(self, node)->parent);
  engine_sema_each_slot(node, outer != NODE_InitListExpr && outer != NODE_DesignatedInitExpr,
                        add_slot, self);
  if (node_is(node, NODE_StmtExpr) && !type_flag(node_type(node), AST_IS_VOID))
    mark_result(self, node);
  rules_pin_children(self, node);
}

static void place_subtree(ast_node *root, place_request request) {
  node_visit(root, (tree_visitor){place_node, place_children, &request});
}

const place *draft_place(draft *self, const ast_node *node) {
  if (!self->places) {
    self->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->memory = g_ptr_array_new_with_free_func(g_free);
    place_subtree(self->root, (place_request){self, engine_ast_unit(), NULL});
  }
  return find(self, node);
}

bool draft_has_dropped(const draft *self, const ast_node *node) {
  return self->editor && !find(self, node)->in_tree;
}

static bool adopt_node(void *data, ast_node *node, ast_node *parent) {
  if (find(data, node))
    return false;
  add_place(data, node);
  node_set_parent(node, parent);
  return true;
}

void draft_adopt(draft *self, ast_node *root, bool is_group) {
  node_visit(root, (tree_visitor){.enter = adopt_node, .data = self});
  find(self, root)->is_group |= is_group;
}

typedef struct node_search {
  draft *owner;
  GHashTable *nodes;
} node_search;

static bool collect_operand(void *data, ast_node *node, ast_node *) {
  const node_search *search = data;
  const place *where = find(search->owner, node);
  if (!where || !where->in_tree)
    return true;
  g_hash_table_add(search->nodes, node);
  return false;
}

// Whether the operand leaves the tree with `old`, and not inside another operand.
static bool moves(const draft *self, GHashTable *operands, const ast_node *operand,
                  const ast_node *old) {
  for (const ast_node *node = operand; node != self->root; node = find(self, node)->parent) {
    if (node != operand && g_hash_table_contains(operands, node))
      return false;
    if (node == old)
      return true;
  }
  return false;
}

// The replacement goes below `parent`, in the place of `old` if that is not null.
static NevercStatus find_moving(draft *self, const ast_node *parent, const ast_node *old,
                                ast_node *replacement, GHashTable *moving) {
  g_autoptr(GHashTable) operands = g_hash_table_new(NULL, NULL);
  node_visit(replacement,
             (tree_visitor){.enter = collect_operand, .data = &(node_search){self, operands}});
  GHashTableIter each;
  g_hash_table_iter_init(&each, operands);
  for (void *operand; g_hash_table_iter_next(&each, &operand, NULL);)
    if (moves(self, operands, operand, old))
      g_hash_table_add(moving, operand);
  if (g_hash_table_size(moving) == g_hash_table_size(operands))
    return OK;
  for (const ast_node *node = parent; node != self->root; node = find(self, node)->parent)
    if (g_hash_table_contains(operands, node))
      return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the new code holds the %s that it is to go into",
                  node_kind_text(node));
  return OK;
}

static bool drop_node(void *data, ast_node *node, ast_node *parent) {
  const node_search *search = data;
  const place *where = find(search->owner, node);
  if (!where || g_hash_table_contains(search->nodes, node) || (parent && where->parent != parent))
    return false;
  place *dropped = place_to_change(search->owner, node);
  dropped->in_tree = false;
  if (!parent) {
    dropped->parent = NULL;
    node_set_parent(node, NULL);
  }
  return true;
}

typedef struct swap_record {
  place where;
  ast_node *old, *replacement;
} swap_record;

static void undo_swap(void *data) {
  const swap_record *record = data;
  place_overwrite(&record->where, record->replacement, record->old);
  cfg_forget(task_draft()->root);
}

NevercStatus draft_swap(draft *self, ast_node *old, ast_node *replacement) {
  if (old == replacement)
    return OK;
  g_autoptr(GHashTable) moving = g_hash_table_new(NULL, NULL);
  TRY(find_moving(self, find(self, old)->parent, old, replacement, moving));
  place old_place = *find(self, old);
  node_visit(old, (tree_visitor){.enter = drop_node, .data = &(node_search){self, moving}});
  place_subtree(replacement, (place_request){self, old_place.parent, moving});
  place *new_place = place_to_change(self, replacement);
  new_place->is_statement = old_place.is_statement;
  for (const slot_link *link = old_place.slots; link; link = link->next)
    new_place->slots =
        draft_keep(self, &(slot_link){link->slot, new_place->slots}, sizeof(slot_link));
  place_to_change(self, old)->replacement = replacement;
  place_overwrite(&old_place, old, replacement);
  undo_log(undo_swap, &(swap_record){old_place, old, replacement}, sizeof(swap_record));
  cfg_forget(self->root);
  return OK;
}

typedef struct initializer_record {
  ast_node *variable, *value;
  ast_type *type;
} initializer_record;

static void write_initializer(void *data) {
  const initializer_record *record = data;
  engine_sema_set_initializer(record->variable, record->value, record->type);
  cfg_forget(task_draft()->root);
}

NevercStatus draft_initialize(draft *self, ast_node *variable, ast_node *value, ast_type *type) {
  initializer_record before = {variable, node_part(variable, AST_INITIALIZER), node_type(variable)};
  g_autoptr(GHashTable) moving = g_hash_table_new(NULL, NULL);
  TRY(find_moving(self, variable, before.value, value, moving));
  if (before.value)
    node_visit(before.value,
               (tree_visitor){.enter = drop_node, .data = &(node_search){self, moving}});
  write_initializer(&(initializer_record){variable, value, type});
  undo_log(write_initializer, &before, sizeof before);
  place_request request = {self, variable, moving};
  place_subtree(value, request);
  place_children(&request, variable);
  return OK;
}

void draft_bind_to_loop(draft *self, ast_node *jump, ast_node *loop) {
  find(self, jump)->loop = loop;
}

static bool disable_nrvo(void *, ast_node *node, ast_node *) {
  // Under the named return value optimisation (NRVO), code generation ignores the operand of
  // `return x`, and so would ignore an edit of it.
  if (node_kind_of(node) == NODE_VarDecl)
    engine_sema_forget_elision(node);
  return true;
}

static bool complete_function(draft *self) {
  sema_site site = {self->root, node_value(self->root, AST_LOCATION).range.begin, NULL};
  if (verify_draft(self) != OK) {
    site.error = g_strdup(last_error()->Message);
  } else {
    groups_flatten(self);
    node_visit(self->root, (tree_visitor){.enter = disable_nrvo});
    node_note_parents_below(self->root);
    cfg_forget(self->root);
    engine_sema_check_jumps(&site);
  }
  if (!site.error)
    return true;
  g_autofree char *message = g_strconcat("the edited function is invalid: ", site.error, NULL);
  report_diagnostic(SEVERITY_ERROR, self->editor, 0, message,
                    &(source_place){.location = site.location}, NULL);
  g_free(site.error);
  return false;
}

bool draft_finish(void) {
  draft *self = task_draft();
  bool valid =
      !self->editor || !draft_is_function(self) || self->refusal || complete_function(self);
  g_clear_pointer(&self->places, g_hash_table_unref);
  g_clear_pointer(&self->memory, g_ptr_array_unref);
  self->root = NULL;
  return valid;
}
