// The slots of AST_ANALYSIS that read a pattern's match, and report it.
#include "domains/patterns/match_slots.h"

#include "domains/patterns/registration.h"
#include "domains/patterns/templates.h"
#include "domains/source/location.h"
#include "host/rules.h"
#include "slots/ast.h"
#include "slots/core.h"

void pattern_match_locate(pattern_match_ref match, source_place *place) {
  ast_node *node = node_unwrapped(match->codes->node);
  // The node's own place also shows which macros lead to it.
  if (!match->is_written || ast_category_of(node) == AST_DECL)
    ast_node_locate(node, place);
  else
    place->location = match->range.begin;
}

NevercStatus ast_analysis_get_pattern_node(pattern_match_ref match, ast_node_ref *node) {
  *node = node_unwrapped(match->codes->node);
  return OK;
}

NevercStatus ast_analysis_get_pattern_nodes(pattern_match_ref match, ast_node_list *nodes) {
  for (size_t i = 0; i < match->count; i++)
    list_add(nodes, node_unwrapped(match->codes[i].node));
  return OK;
}

NevercStatus ast_analysis_get_pattern_range(pattern_match_ref match, source_range_ref *range) {
  *range = source_range_from_raw(match->range);
  return OK;
}

static NevercVariant variant_of(const code *self) {
  ast_value value = {};
  if (self->node)
    value = (ast_value){AST_VALUE_NODE, .node = node_unwrapped(self->node)};
  else if (self->type)
    value = (ast_value){AST_VALUE_TYPE, .type = self->type};
  else if (self->text)
    value = (ast_value){AST_VALUE_TEXT, .text = self->text, .size = strlen(self->text)};
  return ast_first_variant((ast_values){&value, .count = 1});
}

NevercStatus ast_analysis_get_metavariable(pattern_match_ref match, const char *name,
                                           variant_list *values, bool *is_list) {
  const variable_table *table = &match->pattern->variables;
  int index = variable_find(table, name + (*name == '$'));
  if (index < 0 || (size_t)index >= match->pattern->bound_variables) {
    string_list names = {};
    for (size_t i = 0; i < match->pattern->bound_variables; i++)
      list_add(&names, table->items[i].name);
    return unknown_name("metavariable", name, names.items, names.count);
  }
  const code *bound = &match->bound[index];
  *is_list = bound->form == CODE_LIST;
  for (size_t i = 0; i < (*is_list ? bound->count : 1); i++)
    list_add(values, variant_of(*is_list ? &bound->items[i] : bound));
  return OK;
}

NevercStatus ast_analysis_format_match(pattern_match_ref match, const char *message,
                                       const char **text) {
  TRY(template_check(match->pattern, message, false));
  *text = template_message(match, message);
  return OK;
}

static fix_it_list fixits_of(const pattern_match *match, pattern_fix fix) {
  fix_it_list fixits = {};
  NevercSourceRange range = seal_source_range(source_range_from_raw(match->range));
  if (fix.text)
    list_add(&fixits, (NevercFixIt){NEVERC_ANY(range), {fix.text, strlen(fix.text)}});
  return fixits;
}

static NevercStatus check_fix(const pattern_match *match, const char *fix) {
  return match->ledger
             ? template_check(match->pattern, fix, true)
             : fail(NEVERC_STATUS_INVALID_STATE, "a predicate cannot make a fix; do that in fn");
}

NevercStatus ast_analysis_make_pattern_fix(pattern_match_ref match, const char *fix,
                                           fix_it_list *fixits) {
  TRY(check_fix(match, fix));
  *fixits = fixits_of(match, template_fix(match, fix));
  return OK;
}

NevercStatus match_report(pattern_match *match, const char *message, const char *fix) {
  pattern_fix made = fix ? template_fix(match, fix) : (pattern_fix){};
  NevercHandle at = NEVERC_ANY(seal_pattern_match(match));
  note_list notes = {};
  if (made.refusal)
    list_add(&notes, (NevercNote){result_printf("no fix: %s", made.refusal), .At = at});
  const rule *under = match->pattern->actions->rule;
  const char *text = message ? template_message(match, message)
                     : under ? under->help ?: under->name
                             : "this code matches a pattern";
  if (under)
    return diagnostics_report_under_rule(current_scope, NEVERC_SEVERITY_WARNING, text, under->name,
                                         unseal_any(at), (handle_list){}, notes,
                                         fixits_of(match, made));
  return diagnostics_report(current_scope, NEVERC_SEVERITY_WARNING, text, 0, unseal_any(at),
                            (handle_list){}, notes, fixits_of(match, made));
}

NevercStatus ast_analysis_report_match(pattern_match_ref match, const char *message,
                                       const char *fix) {
  if (message)
    TRY(template_check(match->pattern, message, false));
  if (fix)
    TRY(check_fix(match, fix));
  return match_report(match, message, fix);
}

NevercStatus ast_analysis_print_pattern_match(pattern_match_ref match, NevercText *text) {
  *text = source_characters_text(match->range);
  return OK;
}
