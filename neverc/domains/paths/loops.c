#include "domains/paths/loops.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "host/task.h"

typedef struct loop_survey {
  const ast_node *loop;
  // The variables that the loop changes by way of their own value.
  GPtrArray *counters;
  bool has_inner_loop;
} loop_survey;

bool node_is_loop(const ast_node *node) {
  return node_is(node, NODE_ForStmt) || node_is(node, NODE_WhileStmt) || node_is(node, NODE_DoStmt);
}

static ast_node *variable_named_by(const ast_node *expression) {
  ast_node *named =
      expression ? node_part(node_part(expression, AST_UNCAST), AST_DECLARATION) : NULL;
  return named && node_is(named, NODE_VarDecl) ? named : NULL;
}

static bool has_operand(const ast_node *expression, const ast_node *variable) {
  const ast_node *operation = expression ? node_part(expression, AST_UNCAST) : NULL;
  return operation && (variable_named_by(node_part(operation, AST_LEFT)) == variable ||
                       variable_named_by(node_part(operation, AST_RIGHT)) == variable);
}

static ast_node *counter_stepped_by(const ast_node *node) {
  const char *spelling = node_value(node, AST_OPERATOR).text ?: "";
  if (g_str_equal(spelling, "++") || g_str_equal(spelling, "--"))
    return variable_named_by(node_part(node, AST_OPERAND));
  ast_node *assigned =
      node_flag(node, AST_IS_ASSIGNMENT) ? variable_named_by(node_part(node, AST_LEFT)) : NULL;
  return assigned && (node_is(node, NODE_CompoundAssignOperator) ||
                      has_operand(node_part(node, AST_RIGHT), assigned))
             ? assigned
             : NULL;
}

static bool survey_node(void *data, ast_node *node) {
  loop_survey *self = data;
  self->has_inner_loop |= node != self->loop && node_is_loop(node) && !node_is(node, NODE_DoStmt);
  ast_node *counter = counter_stepped_by(node);
  if (counter && !g_ptr_array_find(self->counters, counter, NULL))
    g_ptr_array_add(self->counters, counter);
  return true;
}

static void free_survey(void *survey) {
  g_ptr_array_unref(((loop_survey *)survey)->counters);
  g_free(survey);
}

static void release_surveys(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

static const loop_survey *survey_of(ast_node *loop) {
  static const task_local_type type = {sizeof(GHashTable *), release_surveys};
  GHashTable **surveys = task_local(&type);
  if (!*surveys)
    *surveys = g_hash_table_new_full(NULL, NULL, NULL, free_survey);
  loop_survey *survey = g_hash_table_lookup(*surveys, loop);
  if (!survey) {
    survey = g_memdup2(&(loop_survey){loop, g_ptr_array_new(), false}, sizeof *survey);
    node_walk(loop, true, survey_node, survey);
    g_hash_table_insert(*surveys, loop, survey);
  }
  return survey;
}

void loop_forget_counters(execution_path *path) {
  const loop_survey *survey = survey_of(path->event->node);
  // The rounds of an inner loop add up, so the outer one gets only one that is exact.
  if (path->event->repeats == 0 && !survey->has_inner_loop)
    return;
  for (guint i = 0; i < survey->counters->len; i++) {
    const ast_node *counter = survey->counters->pdata[i];
    const path_value *value =
        engine_path_load(path->state, engine_path_value_of(path->state, counter), NULL);
    // A value that is not known lets the path leave as it is, and a checker may be tracking it.
    if (value->kind == VALUE_CONSTANT ||
        (value->kind != VALUE_SYMBOL && value->is_pointer &&
         has_operand(node_part(survey->loop, AST_CONDITION), counter)))
      path->state = engine_path_forget(path->state, counter);
  }
}
