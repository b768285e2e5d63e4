// The slots of AST that reach nodes, and give their kind, place and text.
#include "slots/ast.h"

#include "domains/ast/kinds.h"
#include "domains/ast/language.h"
#include "domains/ast/ranges.h"
#include "domains/ast/subject.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/ast/written.h"
#include "domains/source/location.h"

const subject_type ast_node_subject = {"a syntax tree node"};

handle_kind ast_node_classify(ast_node_ref node) {
  switch (ast_category_of(node)) {
  case AST_DECL: return KIND_AST_DECL;
  case AST_ATTR: return KIND_AST_ATTR;
  default: return node_is(node, NODE_Expr) ? KIND_AST_EXPR : KIND_AST_STMT;
  }
}

void ast_node_locate(ast_node_ref node, source_place *place) {
  place->location = node_value(node, AST_LOCATION).range.begin;
  // Underlining a whole function or loop would bury the message.
  if (node_is(node, NODE_Expr) || node_is(node, NODE_Attr)) {
    raw_range range = node_value(node, AST_RANGE).range;
    place->range_begin = range.begin;
    place->range_end = range.end;
  }
}

void c_type_locate(c_type_ref type, source_place *place) {
  ast_node *declaration = type_value(type, AST_TYPE_DECLARATION).node;
  if (declaration)
    ast_node_locate(declaration, place);
}

static NevercHandle seal_subject(const phase_event *event, bool) {
  return ast_is_foreign() ? NEVERC_NO_HANDLE : NEVERC_ANY(seal_ast_node(event->subject));
}

phase_event ast_node_event(phase_id phase, ast_node *node) {
  return (phase_event){.phase = phase,
                       .type = &ast_node_subject,
                       .subject = node,
                       .label = node_kind_text(node),
                       .handle = seal_subject};
}

phase_event ast_named_event(phase_id phase, ast_node *node) {
  phase_event event = ast_node_event(phase, node);
  const char *name = node_name(node);
  event.label = name ? name : "";
  event.skip_callers = true;
  return event;
}

bool ast_call_with_node(const subscription *callee, phase_event *event, ast_node *node) {
  scope call;
  if (!scope_open(&call, callee, event))
    return false;
  NevercASTNodeCallback callback = (NevercASTNodeCallback)callee->callback;
  call.given = NEVERC_ANY(seal_ast_node(node));
  return scope_close(&call, callback(callee->user_data, seal_scope(&call), seal_ast_node(node)));
}

typedef struct visitor_filter {
  kind_set kinds;
  bool system_headers, as_written;
} visitor_filter;

typedef struct visit {
  const subscription *visitor;
  phase_event *event;
} visit;

static bool offer_node(void *data, ast_node *node) {
  const visit *self = data;
  const visitor_filter *filter = self->visitor->data;
  return !kind_set_has(&filter->kinds, node_kind_of(node)) ||
         (filter->as_written && !node_is_written(node)) ||
         ast_call_with_node(self->visitor, self->event, node);
}

static bool run_visitor(const subscription *self, phase_event *event) {
  const visitor_filter *filter = self->data;
  return node_walk(event->subject, filter->system_headers, offer_node, &(visit){self, event});
}

NevercStatus ast_register_visitor(scope_ref, const NevercASTVisitorDescriptor *visitor) {
  visitor_filter filter = {.system_headers = visitor->SystemHeaders,
                           .as_written = visitor->AsWritten};
  TRY(kind_set_parse(visitor->Kinds.Items, visitor->Kinds.Count, &filter.kinds));
  subscription model = {.role = ROLE_OBSERVER,
                        .when = NEVERC_WHEN_AFTER,
                        .run = run_visitor,
                        .callback = (void (*)(void))visitor->Callback,
                        .user_data = visitor->UserData,
                        .data = g_memdup2(&filter, sizeof filter)};
  return subscribe(PHASE_SEMA_ANALYZE, model, (NevercStringList){});
}

NevercStatus ast_get_unit(scope_ref, ast_node_ref *unit) {
  TRY(ast_require_c());
  *unit = engine_ast_unit();
  return *unit ? OK : fail(NEVERC_STATUS_INVALID_STATE, "no translation unit has been parsed here");
}

NevercStatus ast_get_frame_node(scope_ref frame, ast_node_ref *node) {
  TRY(ast_require_c());
  return frame_subject(frame, &ast_node_subject, node);
}

NevercStatus ast_get_kind(ast_node_ref node, NevercName *kind) {
  *kind = node_kind_text(node);
  return OK;
}

NevercStatus ast_is_a(ast_node_ref node, string_list kinds, bool *result) {
  kind_set wanted;
  TRY(kind_set_parse(kinds.items, kinds.count, &wanted));
  *result = kind_set_has(&wanted, node_kind_of(node));
  return OK;
}

static ast_node_list node_list_from(const GPtrArray *nodes) {
  return (ast_node_list){result_copy(nodes->pdata, nodes->len * sizeof(ast_node *)), nodes->len,
                         nodes->len};
}

NevercStatus ast_get_children(ast_node_ref node, ast_node_list *children) {
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  engine_ast_append_children(node, nodes);
  *children = node_list_from(nodes);
  return OK;
}

typedef struct node_selection {
  // Null for all.
  const kind_set *kinds;
  GPtrArray *nodes;
} node_selection;

static bool select_node(void *data, ast_node *node) {
  const node_selection *self = data;
  if (!self->kinds || kind_set_has(self->kinds, node_kind_of(node)))
    g_ptr_array_add(self->nodes, node);
  return true;
}

NevercStatus ast_walk(ast_node_ref node, string_list kinds, bool system_headers,
                      ast_node_list *nodes) {
  kind_set wanted;
  if (kinds.count > 0)
    TRY(kind_set_parse(kinds.items, kinds.count, &wanted));
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  node_walk(node, system_headers, select_node,
            &(node_selection){kinds.count ? &wanted : NULL, found});
  *nodes = node_list_from(found);
  return OK;
}

static raw_location location_of(ast_node_ref node) {
  if (node_kind_of(node) == NODE_TranslationUnitDecl)
    return engine_source_main_file_start();
  raw_location location = node_value(node, AST_LOCATION).range.begin;
  return location ? location : engine_source_builtin_start();
}

NevercStatus ast_get_location(ast_node_ref node, source_location_ref *location) {
  *location = source_location_from_raw(location_of(node));
  return OK;
}

static raw_range range_of(ast_node_ref node) {
  raw_range range = node_range(node);
  if (range.begin && range.end)
    return range;
  raw_location start = location_of(node);
  bool whole_file = node_kind_of(node) == NODE_TranslationUnitDecl;
  return (raw_range){start, start + (whole_file ? engine_source_position_of(start).size : 0),
                     false};
}

NevercStatus ast_get_range(ast_node_ref node, source_range_ref *range) {
  *range = source_range_from_raw(range_of(node));
  return OK;
}

NevercStatus ast_get_code(ast_node_ref node, NevercText *code) {
  const ast_value *printed = node_values(node, AST_CODE).items;
  *code = (NevercText){printed->text, printed->size};
  return OK;
}

NevercStatus ast_get_text(ast_node_ref node, NevercText *text) {
  raw_range range = range_of(node);
  raw_range exact = engine_source_exact_characters(range);
  if (exact.begin == exact.end || engine_source_has(range.begin, SOURCE_GENERATED) ||
      engine_source_has(range.end, SOURCE_GENERATED))
    return ast_get_code(node, text);
  *text = source_characters_text(exact);
  return OK;
}

NevercStatus ast_print_node(ast_node_ref node, NevercText *text) {
  return ast_get_text(node, text);
}
