#include "domains/paths/references.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/paths/loops.h"
#include "host/results.h"
#include "host/task.h"

// In nodes. Such a function is about a dozen lines long.
enum { SMALL_BODY = 120 };

ast_node *first_declaration(const ast_node *declaration) {
  return node_part(declaration, AST_FIRST_DECLARATION);
}

ast_node *function_definition(const ast_node *function) {
  ast_node *definition = function ? node_part(function, AST_DEFINITION) : NULL;
  return definition && node_part(definition, AST_BODY) ? definition : NULL;
}

ast_node *function_named_by(ast_node *expression) {
  ast_node *name = expression ? node_part(expression, AST_UNCAST) : NULL;
  if (name && node_is(name, NODE_UnaryOperator))
    name = node_part(node_part(name, AST_OPERAND), AST_UNCAST);
  ast_node *named = name ? node_part(name, AST_DECLARATION) : NULL;
  return named && node_is(named, NODE_FunctionDecl) ? first_declaration(named) : NULL;
}

bool variable_is_automatic(const ast_node *variable) {
  return g_strcmp0(node_value(variable, AST_STORAGE_DURATION).text, "automatic") == 0;
}

bool function_is_external(const ast_node *function) {
  return g_strcmp0(node_value(function, AST_LINKAGE).text, "external") == 0;
}

const char *function_plain_name(const ast_node *function) {
  const char *name = node_name(function) ?: "";
  if (g_str_has_prefix(name, "__builtin_"))
    name += strlen("__builtin_");
  bool is_fortified = g_str_has_prefix(name, "__") && g_str_has_suffix(name, "_chk") && name[6];
  return is_fortified ? result_text(name + 2, strlen(name) - strlen("___chk")) : name;
}

typedef struct scan {
  references *found;
  ast_node *user;
  size_t size;
} scan;

static GPtrArray *list_in(GHashTable *lists, ast_node *key) {
  GPtrArray *list = g_hash_table_lookup(lists, key);
  if (!list)
    g_hash_table_insert(lists, key, list = g_ptr_array_new());
  return list;
}

static void note_assignment(references *found, const ast_node *assignment) {
  ast_node *value = node_part(assignment, AST_RIGHT);
  ast_node *function = function_named_by(value);
  ast_node *target =
      node_part(node_part(node_part(assignment, AST_LEFT), AST_UNCAST), AST_DECLARATION);
  if (!function || !target || variable_is_automatic(target))
    return;
  g_ptr_array_add(list_in(found->assigned, first_declaration(target)), value);
  if (node_is(target, NODE_VarDecl))
    g_ptr_array_add(list_in(found->users, function), first_declaration(target));
  found->has_function_tables = true;
}

static bool note_reference(void *data, ast_node *node) {
  scan *self = data;
  self->size += node_is_loop(node) && !node_is(node, NODE_DoStmt) ? SMALL_BODY : 1;
  if (node_flag(node, AST_IS_ASSIGNMENT))
    note_assignment(self->found, node);
  ast_node *used = node_is(node, NODE_VarDecl) ? node
                   : node_is(node, NODE_Expr)  ? node_part(node, AST_DECLARATION)
                                               : NULL;
  if (!used || (used = first_declaration(used)) == self->user)
    return true;
  GPtrArray *users = list_in(self->found->users, used);
  if (!users->len || users->pdata[users->len - 1] != self->user)
    g_ptr_array_add(users, self->user);
  self->found->has_function_tables |=
      node_is(used, NODE_FunctionDecl) && node_is(self->user, NODE_VarDecl);
  return true;
}

typedef struct visit {
  ast_node *declaration;
  guint next_user;
} visit;

// Adds the function after all that lead to it. Chains of calls can be too long for recursion.
static void add_after_users(references *self, ast_node *function, GHashTable *met) {
  g_autoptr(GArray) stack = g_array_new(false, false, sizeof(visit));
  if (g_hash_table_add(met, function))
    g_array_append_val(stack, ((visit){function, 0}));
  while (stack->len) {
    visit *top = &g_array_index(stack, visit, stack->len - 1);
    const GPtrArray *users = g_hash_table_lookup(self->users, top->declaration);
    if (users && top->next_user < users->len) {
      ast_node *user = users->pdata[top->next_user++];
      if (g_hash_table_add(met, user))
        g_array_append_val(stack, ((visit){user, 0}));
      continue;
    }
    ast_node *definition = function_definition(top->declaration);
    if (definition && !node_in_system_header(definition))
      g_ptr_array_add(self->functions, definition);
    g_array_set_size(stack, stack->len - 1);
  }
}

static void find_references(references *self) {
  *self = (references){
      .functions = g_ptr_array_new(),
      .users = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
      .assigned = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
      .small = g_hash_table_new(NULL, NULL)};
  g_autoptr(GPtrArray) defined = g_ptr_array_new();
  for (ast_node *each = NULL; (each = engine_ast_next_top_level(each));) {
    bool is_function = node_is(each, NODE_FunctionDecl) && function_definition(each) == each;
    if (!is_function && !(node_is(each, NODE_VarDecl) && node_part(each, AST_INITIALIZER)))
      continue;
    if (node_in_system_header(each) && !node_flag(each, AST_IS_REFERENCED))
      continue;
    scan body = {.found = self, .user = first_declaration(each)};
    node_walk(each, true, note_reference, &body);
    if (is_function)
      g_ptr_array_add(defined, body.user);
    if (is_function && body.size <= SMALL_BODY)
      g_hash_table_add(self->small, body.user);
  }
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < defined->len; i++)
    add_after_users(self, defined->pdata[i], met);
}

static void release_references(void *state) {
  references *self = state;
  g_ptr_array_unref(self->functions);
  g_hash_table_unref(self->users);
  g_hash_table_unref(self->small);
  g_hash_table_unref(self->assigned);
}

const references *unit_references(void) {
  static const task_local_type type = {sizeof(references), release_references};
  references *self = task_local(&type);
  if (!self->functions)
    find_references(self);
  return self;
}

GHashTable *references_reaching(bool (*test)(void *data, const ast_node *declaration), void *data) {
  const references *all = unit_references();
  GHashTable *found = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  GHashTableIter each;
  g_hash_table_iter_init(&each, all->users);
  for (void *used; g_hash_table_iter_next(&each, &used, NULL);)
    g_ptr_array_add(waiting, used);
  for (guint i = 0; i < all->functions->len; i++)
    g_ptr_array_add(waiting, first_declaration(all->functions->pdata[i]));
  size_t mark = results_mark();
  for (guint i = waiting->len; i-- > 0;)
    if (!test(data, waiting->pdata[i]))
      g_ptr_array_remove_index_fast(waiting, i);
  results_release(mark);
  while (waiting->len) {
    ast_node *next = node_pop(waiting);
    if (g_hash_table_add(found, next) && g_hash_table_contains(all->users, next))
      g_ptr_array_extend(waiting, g_hash_table_lookup(all->users, next), NULL, NULL);
  }
  return found;
}

GHashTable *external_functions(void) {
  const GPtrArray *functions = unit_references()->functions;
  GHashTable *found = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < functions->len; i++)
    if (function_is_external(functions->pdata[i]))
      g_hash_table_add(found, first_declaration(functions->pdata[i]));
  return found;
}
