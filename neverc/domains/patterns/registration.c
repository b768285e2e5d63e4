// The slot of AST_ANALYSIS that registers patterns.
#include "domains/patterns/registration.h"

#include "domains/patterns/delivery.h"
#include "domains/patterns/templates.h"
#include "host/rules.h"
#include "slots/ast.h"

NevercStatus pattern_parse(const char *text, pattern **result) {
  g_autofree pattern *self = g_new0(pattern, 1);
  TRY(readings_of_code(text, &self->variables, &self->code));
  self->text_variables = self->bound_variables = self->variables.count;
  *result = g_steal_pointer(&self);
  return OK;
}

// A use in a limit or in `without` is no use in the code that a fix replaces.
static void restore_uses(pattern *self, const variable_table *before) {
  for (size_t i = 0; i < before->count; i++)
    self->variables.items[i].uses = before->items[i].uses;
}

static NevercStatus add_limits(pattern *self, const char *text, NevercTypeLimitList limits) {
  self->limits = g_new0(type_limit, limits.Count);
  // The matcher takes them from the last to the first.
  for (size_t i = 0; i < limits.Count; i++) {
    const char *name = limits.Items[i].Name + (*limits.Items[i].Name == '$');
    int variable = variable_find(&self->variables, name);
    if (variable < 0)
      return bad_argument("types", "the pattern's metavariables", "'%s', which '%s' lacks", name,
                          text);
    type_limit *limit = &self->limits[limits.Count - 1 - i];
    limit->variable = variable;
    TRY(readings_of_type(limits.Items[i].Type, &self->variables, &limit->types));
  }
  self->limit_count = limits.Count;
  self->bound_variables = self->variables.count;
  return OK;
}

static bool has_statement_run(const term *self) {
  for (size_t i = 0; i < self->count; i++)
    if (has_statement_run(&self->parts[i]))
      return true;
  return self->form == TERM_RUN && self->is_statement;
}

static NevercStatus add_without(pattern *self, const char *text, NevercStringList without) {
  if (without.Count && !has_statement_run(self->code.items))
    return bad_argument("without", "a pattern with '...' among its statements", "'%s'", text);
  self->without = g_new0(readings, without.Count);
  self->without_count = without.Count;
  for (size_t i = 0; i < without.Count; i++)
    TRY(readings_of_code(without.Items[i], &self->variables, &self->without[i]));
  return OK;
}

static NevercStatus complete(pattern *self, const char *text,
                             const NevercPatternDescriptor *given) {
  variable_table own = self->variables;
  self->macro_bodies = given->MacroBodies;
  TRY(add_limits(self, text, given->Types));
  TRY(add_without(self, text, given->Without));
  restore_uses(self, &own);
  if (given->Message)
    TRY(template_check(self, given->Message, false));
  return given->Fix ? template_check(self, given->Fix, true) : OK;
}

NevercStatus pattern_subscribe(const pattern *added) {
  GPtrArray *patterns = NULL;
  EACH_SUBSCRIPTION (each, PHASE_SEMA_ANALYZE)
    if (each->run == patterns_deliver && each->plugin == current_scope->plugin)
      patterns = each->data;
  if (!patterns) {
    patterns = g_ptr_array_new();
    subscription model = {.role = ROLE_OBSERVER,
                          .when = NEVERC_WHEN_AFTER,
                          .run = patterns_deliver,
                          .data = patterns};
    TRY(subscribe(PHASE_SEMA_ANALYZE, model, (NevercStringList){}));
  }
  g_ptr_array_add(patterns, (pattern *)added);
  return OK;
}

static NevercStatus read_actions(const plugin *owner, const NevercPatternDescriptor *given,
                                 pattern_actions *actions) {
  *actions = (pattern_actions){given->Callback,
                               given->Where,
                               given->UserData,
                               g_intern_string(given->Message),
                               g_intern_string(given->Fix),
                               .system_headers = given->SystemHeaders};
  if (given->Rule)
    TRY(rule_look_up(owner, given->Rule, &actions->rule));
  if (given->Callback && (given->Message || given->Fix))
    return bad_argument("fn", "no message or fix beside it, since it reports by itself", "both");
  if (!given->Callback && !given->Message && !given->Fix && !given->Rule)
    return bad_argument("message", "a message, a fix, a rule or a callback", "none");
  return OK;
}

NevercStatus ast_analysis_register_pattern(scope_ref context,
                                           const NevercPatternDescriptor *given) {
  pattern_actions actions;
  TRY(read_actions(context->plugin, given, &actions));
  if (given->Patterns.Count == 0)
    return bad_argument("patterns", "at least one pattern", "none");
  // None is added unless all are good.
  pattern **all = result_alloc(given->Patterns.Count * sizeof *all);
  for (size_t i = 0; i < given->Patterns.Count; i++) {
    TRY(pattern_parse(given->Patterns.Items[i], &all[i]));
    TRY(complete(all[i], given->Patterns.Items[i], given));
  }
  const pattern_actions *shared = g_memdup2(&actions, sizeof actions);
  for (size_t i = 0; i < given->Patterns.Count; i++) {
    all[i]->actions = shared;
    TRY(pattern_subscribe(all[i]));
  }
  return OK;
}
