// Firing the phases that are about finished declarations.
#include "slots/sema.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/subject.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/sema/fragments.h"
#include "domains/sema/layout.h"
#include "job/obstacles.h"

NevercStatus sema_check_declaration_kind(const char *name) {
  return node_kind_check_exact(name, NODE_Decl);
}

NevercStatus sema_check_statement_kind(const char *name) {
  return node_kind_check_exact(name, NODE_Stmt);
}

NevercStatus sema_check_expression_kind(const char *name) {
  return node_kind_check_exact(name, NODE_Expr);
}

NevercStatus sema_check_cast_kind(const char *name) {
  static const char *const KINDS[] = {
#define CAST_OPERATION(kind) #kind,
#include "clang/AST/OperationKinds.def"
      NULL};
  return g_strv_contains(KINDS, name)
             ? OK
             : unknown_name("cast kind", name, KINDS, G_N_ELEMENTS(KINDS) - 1);
}

sema_interest sema_wanted_hooks(void) {
  return (sema_interest){.events = phase_group_active(GROUP_SEMA),
                         .unknown_names = phase_active(PHASE_SEMA_EXTENSION_TYPE) ||
                                          phase_active(PHASE_SEMA_EXTENSION_LOOKUP),
                         .layouts = phase_active(PHASE_SEMA_RECORD_LAYOUT)};
}

void sema_on_begin(void) {
  // The unit starts with what a precompiled header declares.
  layouts_decide(engine_ast_unit());
  phase_event event = ast_node_event(PHASE_SEMA_ANALYZE, engine_ast_unit());
  phase_before(&event);
}

void sema_on_end(void) {
  phase_event event = ast_node_event(PHASE_SEMA_ANALYZE, engine_ast_unit());
  phase_after(&event);
}

static void fire_for_declaration(phase_id phase, ast_node *declaration) {
  if (!phase_active(phase))
    return;
  size_t mark = results_mark();
  phase_event event = ast_named_event(phase, declaration);
  phase_run(&event, NULL);
  results_release(mark);
}

void sema_on_tag_definition(ast_node *tag) {
  layouts_decide(tag);
  fire_for_declaration(PHASE_SEMA_TAG_DEFINITION, tag);
}

void sema_on_tentative_definition(ast_node *variable) {
  fire_for_declaration(PHASE_SEMA_TENTATIVE_DEFINITION, variable);
}

static ast_node *replacement_of(const ast_node *node) {
  draft *owner = draft_current();
  return owner->editor ? draft_place(owner, node)->replacement : NULL;
}

static NevercHandle seal_edited(const phase_event *event, bool output) {
  ast_node *replacement = output ? replacement_of(event->subject) : NULL;
  return NEVERC_ANY(seal_ast_node(replacement ? replacement : event->subject));
}

typedef struct firing {
  draft *owner;
  bool editable;
} firing;

// A null label stands for the node's kind.
static bool fire(firing context, phase_id phase, ast_node *node, const char *label) {
  if (!phase_active(phase) || draft_has_dropped(context.owner, node))
    return true;
  phase_event event = ast_node_event(phase, node);
  event.handle = seal_edited;
  if (label)
    event.label = label;
  return phase_before(&event) && (!context.editable || phase_edit(&event)) && phase_after(&event);
}

// An edit of an expression statement can leave another expression as the statement.
static ast_node *current_statement(draft *owner, ast_node *statement) {
  ast_node *replacement = replacement_of(statement);
  bool handed_on = replacement && node_is(replacement, NODE_Expr) &&
                   draft_place(owner, replacement)->is_statement;
  return handed_on ? replacement : statement;
}

static bool fire_for_part(firing context, ast_node *node, bool is_statement) {
  if (ast_category_of(node) == AST_DECL)
    return fire(context, PHASE_SEMA_EXTENSION_DECLARATION, node, NULL);
  if (node_is(node, NODE_CastExpr) &&
      !fire(context, PHASE_SEMA_EXTENSION_CONVERSION, node, node_value(node, AST_CAST_KIND).text))
    return false;
  if (node_is(node, NODE_Expr) && !fire(context, PHASE_SEMA_EXTENSION_EXPRESSION, node, NULL))
    return false;
  return !is_statement || fire(context, PHASE_SEMA_EXTENSION_STATEMENT,
                               current_statement(context.owner, node), NULL);
}

typedef struct parts {
  GPtrArray *children_first;
  GHashTable *statements;
  sharing shared;
} parts;

static bool enter_part(void *data, ast_node *node, ast_node *parent) {
  if (node_is_met_again(&((parts *)data)->shared, node, parent))
    return false;
  if (parent && phase_active(PHASE_SEMA_EXTENSION_STATEMENT) &&
      (node_is_statement_of(node, parent) || draft_declares_in_for(node, parent)))
    g_hash_table_add(((parts *)data)->statements, node);
  return true;
}

static bool may_be_wanted(phase_id phase, const ast_node *node);

// An initialiser can have millions of expressions, so only those that matter are listed.
static bool is_wanted_expression(const parts *self, const ast_node *node) {
  return may_be_wanted(PHASE_SEMA_EXTENSION_EXPRESSION, node) ||
         (node_is(node, NODE_CastExpr) && phase_active(PHASE_SEMA_EXTENSION_CONVERSION)) ||
         g_hash_table_contains(self->statements, node);
}

static void note_part(void *data, ast_node *node) {
  if (!node_is(node, NODE_Expr) || is_wanted_expression(data, node))
    g_ptr_array_add(((parts *)data)->children_first, node);
}

static bool fire_for_parts(firing context) {
  if (!phase_active(PHASE_SEMA_EXTENSION_EXPRESSION) &&
      !phase_active(PHASE_SEMA_EXTENSION_STATEMENT) &&
      !phase_active(PHASE_SEMA_EXTENSION_DECLARATION) &&
      !phase_active(PHASE_SEMA_EXTENSION_CONVERSION))
    return true;
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  g_autoptr(GHashTable) statements = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  node_visit(context.owner->root,
             (tree_visitor){enter_part, note_part, &(parts){nodes, statements, {.met = met}}});
  for (guint i = 0; i < nodes->len; i++)
    if (!fire_for_part(context, nodes->pdata[i],
                       g_hash_table_contains(statements, nodes->pdata[i])))
      return false;
  return true;
}

static unsigned *errors_in_earlier_declarations(void) {
  static const task_local_type type = {sizeof(unsigned), NULL};
  return task_local(&type);
}

static bool is_valid(void *, ast_node *node) {
  return !node_flag(node, AST_IS_INVALID);
}

static bool has_errors(ast_node *declaration) {
  // The parser leaves out some statements that have errors, so the tree alone does not tell.
  if (engine_sema_error_count() > *errors_in_earlier_declarations())
    return true;
  return !node_walk(declaration, true, is_valid, NULL);
}

static bool fire_for_draft(draft *owner) {
  if (!engine_sema_can_parse())
    owner->refusal = "only C can be edited";
  else if (engine_sema_error_count() > 0 && has_errors(owner->root))
    owner->refusal = "its declaration has errors";
  firing context = {owner, !owner->refusal};
  if (!fire_for_parts(context))
    return false;
  if (phase_active(PHASE_SEMA_FUNCTION_BODY) && draft_is_function(owner) &&
      !fire(context, PHASE_SEMA_FUNCTION_BODY, owner->root, node_name(owner->root)))
    return false;
  return fire(context, PHASE_SEMA_TOP_LEVEL_DECLARATION, owner->root, NULL);
}

bool sema_on_top_level(ast_node *declaration, GPtrArray *companions) {
  // Clang hands over some declarations, such as those of OpenMP, while it is reading another.
  if (draft_current())
    return true;
  size_t mark = results_mark();
  draft_begin(declaration);
  draft *owner = draft_current();
  bool valid =
      fire_for_draft(owner) && (!engine_sema_can_parse() || companions_collect(owner, companions));
  valid &= draft_finish();
  *errors_in_earlier_declarations() = engine_sema_error_count();
  results_release(mark);
  return valid;
}

typedef struct editor_filter {
  kind_set kinds;
  bool system_headers;
} editor_filter;

// Only the editor knows whether it wants to change code that is out of its reach.
static bool offer(const subscription *editor, phase_event *event, const char *refusal) {
  ast_node *node = event->subject;
  encounter where = {.name = refusal,
                     .subscription = editor,
                     .place.location = node_value(node, AST_LOCATION).range.begin};
  scope call;
  if (!scope_open(&call, editor, event))
    return false;
  NevercASTNodeCallback callback = (NevercASTNodeCallback)editor->callback;
  NevercStatus status = callback(editor->user_data, seal_scope(&call), seal_ast_node(node));
  return obstacle_close_call(&call, status, refusal, OBSTACLE_IRREPLACEABLE_CODE, where);
}

static bool run_editor(const subscription *self, phase_event *event) {
  const editor_filter *filter = self->data;
  ast_node *node = event->subject;
  draft *owner = draft_current();
  bool wanted = kind_set_has(&filter->kinds, node_kind_of(node)) &&
                !(event->phase == PHASE_SEMA_EXTENSION_STATEMENT && node_is(node, NODE_Expr)) &&
                (filter->system_headers || !node_in_system_header(owner->root));
  if (!wanted)
    return true;
  const char *refusal =
      ast_category_of(node) == AST_DECL ? NULL : rules_why_irreplaceable(owner, node);
  if (!refusal)
    return ast_call_with_node(self, event, node);
  return !rules_is_out_of_reach(owner, node) || offer(self, event, refusal);
}

static bool may_be_wanted(phase_id phase, const ast_node *node) {
  EACH_SUBSCRIPTION (each, phase)
    if (each->run == run_editor
            ? kind_set_has(&((const editor_filter *)each->data)->kinds, node_kind_of(node))
            : subscription_wants(each, node_kind_text(node)))
      return true;
  return false;
}

static bool edits_at(phase_id phase, node_kind kind) {
  if (phase == PHASE_SEMA_EXTENSION_DECLARATION)
    return node_kind_is(kind, NODE_Decl);
  return node_kind_is(kind, NODE_Stmt) &&
         node_kind_is(kind, NODE_Expr) == (phase == PHASE_SEMA_EXTENSION_EXPRESSION);
}

static bool is_needed_at(phase_id phase, const kind_set *kinds) {
  for (node_kind kind = NODE_Stmt; kind < NODE_KIND_COUNT; kind++)
    if (kind_set_has(kinds, kind) && edits_at(phase, kind))
      return true;
  return false;
}

NevercStatus sema_register_editor(scope_ref, const NevercASTEditorDescriptor *editor) {
  static const phase_id PHASES[] = {PHASE_SEMA_EXTENSION_EXPRESSION, PHASE_SEMA_EXTENSION_STATEMENT,
                                    PHASE_SEMA_EXTENSION_DECLARATION};
  editor_filter filter = {.system_headers = editor->SystemHeaders};
  TRY(kind_set_parse(editor->Kinds.Items, editor->Kinds.Count, &filter.kinds));
  for (node_kind kind = NODE_Stmt; kind < NODE_KIND_COUNT; kind++)
    if (filter.kinds.named[kind] && node_kind_is(kind, NODE_Attr))
      return bad_argument("kinds", "declarations, statements or expressions", "%s",
                          node_kind_name(kind));
  subscription model = {.role = ROLE_EDITOR,
                        .run = run_editor,
                        .callback = (void (*)(void))editor->Callback,
                        .user_data = editor->UserData,
                        .data = g_memdup2(&filter, sizeof filter),
                        .skips_system_headers = !editor->SystemHeaders};
  for (size_t i = 0; i < G_N_ELEMENTS(PHASES); i++)
    if (is_needed_at(PHASES[i], &filter.kinds))
      TRY(subscribe(PHASES[i], model, (NevercStringList){}));
  return OK;
}
