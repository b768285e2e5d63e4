// The slots of SEMA that edit the draft.
#include "slots/sema.h"

#include "domains/ast/flow_graph.h"
#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/subject.h"
#include "domains/ast/values.h"
#include "domains/sema/fragments.h"
#include "host/transaction.h"

// Verifying takes the whole function, so doing it at every commit would be quadratic. Past this
// many nodes it is left to the end of the draft, where a mistake fails the compile.
enum { VERIFIED_NODE_BUDGET = 50000 };

// The attributes that can be added late. They change neither a type nor a calling convention, which
// the compiler has already relied on.
static const char *const ADDABLE_ATTRIBUTES[] = {
    "aligned",
    "always_inline",
    "annotate",
    "cold",
    "constructor",
    "deprecated",
    "destructor",
    "flatten",
    "hot",
    "minsize",
    "no_instrument_function",
    "no_sanitize",
    "no_stack_protector",
    "nodebug",
    "noinline",
    "nonnull",
    "optnone",
    "retain",
    "section",
    "unavailable",
    "uninitialized",
    "unused",
    "used",
    "visibility",
    "warn_unused_result",
    "weak",
    NULL,
};

typedef struct ast_builder {
  transaction base;
  draft *owner;
  raw_location location;
} ast_builder;

static NevercStatus verify_edits(transaction *edits) {
  draft *owner = ((ast_builder *)edits)->owner;
  return owner->refusal || owner->verified_nodes > VERIFIED_NODE_BUDGET ? OK : verify_draft(owner);
}

static NevercStatus editable_draft(draft **result) {
  *result = current_task ? draft_current() : NULL;
  if (*result && !(*result)->busy && current_scope->role == ROLE_EDITOR &&
      current_scope->event->type == &ast_node_subject)
    return OK;
  fail(NEVERC_STATUS_INVALID_STATE,
       "the syntax tree can be edited only by the editors of the sema phases");
  return NEVERC_STATUS_INVALID_STATE;
}

// Errors in new code need some place to point at.
static raw_location error_location(const draft *owner, const ast_node *node) {
  raw_location location = node_value(node, AST_LOCATION).range.begin;
  if (!location)
    location = node_value(owner->root, AST_LOCATION).range.begin;
  return location ? location : engine_source_main_file_start();
}

NevercStatus sema_declare(scope_ref frame, const char *text, variant_list operands,
                          ast_node_list *declarations) {
  draft *owner;
  TRY(editable_draft(&owner));
  ast_node *subject;
  TRY(frame_subject(frame, &ast_node_subject, &subject));
  sema_fragment fragment;
  TRY(fragment_prepare(NULL, text, operands, &fragment));
  g_autoptr(GPtrArray) added = g_ptr_array_new();
  TRY(companions_declare(owner, fragment, error_location(owner, subject), added));
  for (guint i = 0; i < added->len; i++)
    list_add(declarations, added->pdata[i]);
  return OK;
}

NevercStatus sema_is_replaceable(ast_node_ref node, bool *result) {
  draft *owner = draft_current();
  *result = owner && !rules_why_irreplaceable(owner, node);
  return OK;
}

NevercStatus sema_is_group(ast_node_ref node, bool *result) {
  draft *owner = draft_current();
  *result = owner && owner->editor && draft_is_group(owner, node);
  return OK;
}

NevercStatus sema_begin_edit(ast_node_ref node, ast_builder_ref *builder) {
  static const transaction_type type = {.size = sizeof(ast_builder), .verify = verify_edits};
  draft *owner;
  TRY(editable_draft(&owner));
  if (!draft_place(owner, node))
    return bad_argument("node", "a part of the declaration that the phase is about",
                        "this %s from elsewhere", node_kind_text(node));
  *builder = transaction_begin(&type);
  (*builder)->owner = owner;
  (*builder)->location = error_location(owner, node);
  owner->editor = current_scope->plugin;
  return OK;
}

NevercStatus sema_commit(ast_builder_ref builder) {
  return transaction_commit(&builder->base);
}

NevercStatus sema_rollback(ast_builder_ref builder) {
  return transaction_rollback(&builder->base);
}

static sema_site site_of(const ast_builder *builder) {
  const draft *owner = builder->owner;
  return (sema_site){draft_is_function(owner) ? owner->root : NULL, builder->location, NULL};
}

static NevercStatus begin_parsing(ast_builder *builder, const char *text, variant_list operands,
                                  sema_fragment *fragment) {
  TRY(transaction_require(&builder->base));
  TRY(fragment_prepare(builder->owner, text, operands, fragment));
  builder->owner->busy = true;
  return OK;
}

static NevercStatus end_parsing(ast_builder *builder, sema_site *site, const char *text,
                                ast_node *built, bool is_group) {
  builder->owner->busy = false;
  TRY(site_status(site, text));
  if (node_flag(built, AST_IS_INVALID))
    return fail(NEVERC_STATUS_VERIFICATION_FAILED, "in '%s': it uses something invalid", text);
  draft_adopt(builder->owner, built, is_group);
  return OK;
}

static NevercStatus build(ast_builder *builder, ast_node *(*parse)(sema_site *, sema_fragment),
                          const char *text, variant_list operands, ast_node **built) {
  sema_fragment fragment;
  TRY(begin_parsing(builder, text, operands, &fragment));
  sema_site site = site_of(builder);
  *built = parse(&site, fragment);
  return end_parsing(builder, &site, text, *built, parse == engine_sema_parse_statements);
}

static NevercStatus require_function(const ast_builder *builder) {
  if (!draft_is_function(builder->owner))
    return fail(NEVERC_STATUS_INVALID_STATE, "code can be built only inside a function");
  if (builder->owner->refusal)
    return fail(NEVERC_STATUS_INVALID_STATE, "no code can be built here: %s",
                builder->owner->refusal);
  return OK;
}

NevercStatus sema_build_expression(ast_builder_ref builder, const char *text, variant_list operands,
                                   ast_node_ref *expression) {
  TRY(require_function(builder));
  return build(builder, engine_sema_parse_expression, text, operands, expression);
}

NevercStatus sema_build_statements(ast_builder_ref builder, const char *text, variant_list operands,
                                   ast_node_ref *statements) {
  TRY(require_function(builder));
  return build(builder, engine_sema_parse_statements, text, operands, statements);
}

static NevercStatus require_replaceable(ast_builder *builder, const ast_node *node) {
  TRY(transaction_require(&builder->base));
  const char *reason = rules_why_irreplaceable(builder->owner, node);
  return reason ? fail(NEVERC_STATUS_INVALID_ARGUMENT, "this %s cannot be replaced: %s",
                       node_kind_text(node), reason)
                : OK;
}

static NevercStatus require_statement(ast_builder *builder, const ast_node *node) {
  TRY(require_replaceable(builder, node));
  if (!draft_place(builder->owner, node)->is_statement)
    return bad_argument("statement", "a whole statement, such as node.statement gives",
                        "this %s, whose value is needed", node_kind_text(node));
  return OK;
}

static NevercStatus require_code(ast_builder *builder, const char *argument, const ast_node *code) {
  if (!fragment_can_use_code(builder->owner, code))
    return bad_argument(argument, "an expression or statement of the edited declaration", "this %s",
                        node_kind_text(code));
  return OK;
}

// A `for` clause holds one declaration, so `for (GROUP; ...)` is written `{ GROUP for ({}; ...) }`.
static NevercStatus hoist_from_for(draft *owner, ast_node *declaration, ast_node *group) {
  ast_node *loop = draft_place(owner, declaration)->parent;
  while (node_is(draft_place(owner, loop)->parent, NODE_AttributedStmt))
    loop = draft_place(owner, loop)->parent;
  ast_node *nothing = engine_sema_new_block(NULL, 0, declaration);
  draft_adopt(owner, nothing, false);
  TRY(draft_swap(owner, declaration, nothing));
  ast_node *both[] = {group, loop};
  ast_node *block = engine_sema_new_block(both, G_N_ELEMENTS(both), loop);
  draft_adopt(owner, block, false);
  return draft_swap(owner, loop, block);
}

static NevercStatus swap_for_group(draft *owner, ast_node *old, ast_node *const *statements,
                                   size_t count) {
  ast_node *group = engine_sema_new_block(statements, count, old);
  draft_adopt(owner, group, true);
  return draft_declares_in_for(old, draft_place(owner, old)->parent)
             ? hoist_from_for(owner, old, group)
             : draft_swap(owner, old, group);
}

static NevercStatus convert(ast_builder *builder, ast_node **expression, const ast_type *type) {
  sema_site site = site_of(builder);
  *expression = engine_sema_convert(&site, *expression, type);
  TRY(site_status(&site, "the new value"));
  draft_adopt(builder->owner, *expression, false);
  return OK;
}

// Code generation expects the name of an object or function to have been turned into a value.
static NevercStatus make_statement(ast_builder *builder, ast_node **code) {
  if (!node_is(*code, NODE_Expr) || rules_is_value(*code))
    return OK;
  return convert(builder, code, engine_sema_builtin_type("void"));
}

static bool has_same_type(const ast_node *left, const ast_node *right) {
  return type_value(node_type(left), AST_CANONICAL).type ==
         type_value(node_type(right), AST_CANONICAL).type;
}

static NevercStatus replace_value(ast_builder *builder, ast_node *old, ast_node *replacement) {
  draft *owner = builder->owner;
  if (!node_is(replacement, NODE_Expr))
    return bad_argument("replacement", "an expression, since a value is needed", "this %s",
                        node_kind_text(replacement));
  if (rules_is_plain_object(old) && rules_is_plain_object(replacement) &&
      has_same_type(old, replacement))
    return draft_swap(owner, old, replacement);
  ast_node *value = rules_is_value(old) ? old : rules_load_of(owner, old);
  if (!value)
    return bad_argument("replacement",
                        result_printf("an lvalue of type '%s'", type_text(node_type(old))),
                        "another kind of expression");
  TRY(convert(builder, &replacement, node_type(value)));
  return draft_swap(owner, value, replacement);
}

NevercStatus sema_replace(ast_builder_ref builder, ast_node_ref old, ast_node_ref replacement) {
  TRY(require_replaceable(builder, old));
  TRY(require_code(builder, "replacement", replacement));
  if (!draft_place(builder->owner, old)->is_statement)
    return replace_value(builder, old, replacement);
  TRY(make_statement(builder, &replacement));
  if (node_is(old, NODE_Expr) && node_is(replacement, NODE_Expr))
    return draft_swap(builder->owner, old, replacement);
  return swap_for_group(builder->owner, old, &replacement, 1);
}

static NevercStatus insert(ast_builder *builder, ast_node *statement, ast_node *code, bool after) {
  TRY(require_statement(builder, statement));
  TRY(require_code(builder, "code", code));
  TRY(make_statement(builder, &code));
  ast_node *both[] = {after ? statement : code, after ? code : statement};
  return swap_for_group(builder->owner, statement, both, G_N_ELEMENTS(both));
}

NevercStatus sema_insert_before(ast_builder_ref builder, ast_node_ref statement,
                                ast_node_ref code) {
  return insert(builder, statement, code, false);
}

NevercStatus sema_insert_after(ast_builder_ref builder, ast_node_ref statement, ast_node_ref code) {
  return insert(builder, statement, code, true);
}

NevercStatus sema_erase(ast_builder_ref builder, ast_node_ref statement) {
  TRY(require_statement(builder, statement));
  return swap_for_group(builder->owner, statement, NULL, 0);
}

NevercStatus sema_clone(ast_builder_ref builder, ast_node_ref code, ast_node_ref *clone) {
  TRY(transaction_require(&builder->base));
  TRY(require_function(builder));
  TRY(require_code(builder, "code", code));
  return draft_clone(builder->owner, site_of(builder), code, clone);
}

NevercStatus sema_set_initializer(ast_builder_ref builder, ast_node_ref variable, const char *text,
                                  variant_list operands) {
  TRY(transaction_require(&builder->base));
  const char *reason = rules_why_uninitializable(builder->owner, variable);
  if (reason)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "this %s cannot be given an initialiser: %s",
                node_kind_text(variable), reason);
  sema_fragment fragment;
  TRY(begin_parsing(builder, text, operands, &fragment));
  sema_site site = site_of(builder);
  ast_type *type;
  ast_node *value = engine_sema_parse_initializer(&site, fragment, variable, &type);
  TRY(end_parsing(builder, &site, text, value, false));
  return draft_initialize(builder->owner, variable, value, type);
}

typedef struct attributes_record {
  ast_node *declaration;
  ast_node **attributes;
  size_t count;
} attributes_record;

static void write_attributes(void *data) {
  const attributes_record *record = data;
  engine_sema_set_attributes(record->declaration, record->attributes, record->count);
  // The graph shows where cleanups run.
  cfg_forget(draft_current()->root);
}

static attributes_record save_attributes(draft *owner, ast_node *declaration) {
  ast_values values = node_values(declaration, AST_ATTRIBUTES);
  ast_node_list nodes = {};
  for (size_t i = 0; i < values.count; i++)
    list_add(&nodes, values.items[i].node);
  return (attributes_record){
      declaration, draft_keep(owner, nodes.items, nodes.count * sizeof(ast_node *)), nodes.count};
}

static NevercStatus build_arguments(ast_builder *builder, variant_list values,
                                    ast_node_list *arguments) {
  for (size_t i = 0; i < values.count; i++) {
    if (values.items[i].Kind != NEVERC_VARIANT_INTEGER &&
        values.items[i].Kind != NEVERC_VARIANT_TEXT)
      return bad_argument("arguments", "integers and strings", "something else");
    ast_node *argument;
    TRY(build(builder, engine_sema_parse_expression, "$0", (variant_list){&values.items[i], 1, 1},
              &argument));
    list_add(arguments, argument);
  }
  return OK;
}

NevercStatus sema_add_attribute(ast_builder_ref builder, ast_node_ref declaration, const char *name,
                                variant_list values) {
  TRY(transaction_require(&builder->base));
  draft *owner = builder->owner;
  if (!draft_place(owner, declaration) ||
      !(node_is(declaration, NODE_FunctionDecl) || node_is(declaration, NODE_VarDecl)))
    return bad_argument("declaration", "a function or variable of the edited declaration",
                        "this %s", node_kind_text(declaration));
  if (!g_strv_contains(ADDABLE_ATTRIBUTES, name)) {
    g_autofree char *all = g_strjoinv(", ", (char **)ADDABLE_ATTRIBUTES);
    return bad_argument("name", result_printf("one of %s", all), "'%s'", name);
  }
  ast_node_list arguments = {};
  TRY(build_arguments(builder, values, &arguments));
  attributes_record before = save_attributes(owner, declaration);
  sema_site site = site_of(builder);
  engine_sema_apply_attribute(&site, declaration, name, arguments.items, arguments.count);
  if (site.error) {
    write_attributes(&before);
    return site_status(&site, name);
  }
  undo_log(write_attributes, &before, sizeof before);
  node_note_parents_below(declaration);
  return OK;
}

NevercStatus sema_remove_attribute(ast_builder_ref builder, ast_node_ref variable,
                                   const char *name) {
  // Nothing has relied on these before code generation.
  static const char *const REMOVABLE[] = {"annotate", "cleanup", "uninitialized", NULL};
  TRY(transaction_require(&builder->base));
  draft *owner = builder->owner;
  if (!draft_place(owner, variable) || !node_is(variable, NODE_VarDecl) ||
      !rules_is_automatic(variable))
    return bad_argument("variable", "an automatic variable of the edited declaration", "this %s",
                        node_kind_text(variable));
  if (!g_strv_contains(REMOVABLE, name))
    return bad_argument("name", "annotate, cleanup or uninitialized", "'%s'", name);
  attributes_record before = save_attributes(owner, variable);
  ast_node_list kept = {};
  for (size_t i = 0; i < before.count; i++)
    if (g_strcmp0(node_name(before.attributes[i]), name) != 0)
      list_add(&kept, before.attributes[i]);
  write_attributes(&(attributes_record){variable, kept.items, kept.count});
  undo_log(write_attributes, &before, sizeof before);
  return OK;
}
