#include "domains/patterns/delivery.h"

#include "domains/ast/walk.h"
#include "domains/patterns/match_slots.h"
#include "domains/patterns/registration.h"
#include "domains/patterns/templates.h"
#include "slots/ast.h"

typedef struct delivery {
  const subscription *callee;
  phase_event *event;
  bool in_system_header, has_failed;
} delivery;

static bool open_call(delivery *self, scope *call, pattern_match *match) {
  self->has_failed = self->has_failed || !scope_open(call, self->callee, self->event);
  if (!self->has_failed)
    call->given = NEVERC_ANY(seal_pattern_match(match));
  return !self->has_failed;
}

static bool judge(void *data, pattern_match *match) {
  delivery *self = data;
  const pattern_actions *actions = match->pattern->actions;
  if (self->in_system_header && !actions->system_headers)
    return false;
  scope call;
  if (!actions->where || !open_call(self, &call, match))
    return true;
  bool holds = false;
  self->has_failed = !scope_close(&call, actions->where(actions->user_data, seal_scope(&call),
                                                        seal_pattern_match(match), &holds));
  return holds;
}

static const void *group_of(const pattern_match *match) {
  const pattern_actions *actions = match->pattern->actions;
  return actions->rule ?: (const void *)actions;
}

// A rule has one finding for a piece of code, from the first of its patterns. That also covers a
// macro's argument that the expansion has several times.
static bool is_repeated(const pattern_match *first, const pattern_match *match) {
  for (const pattern_match *each = match;
       each > first && each[-1].range.begin == match->range.begin &&
       each[-1].range.end == match->range.end;
       each--)
    if (group_of(each - 1) == group_of(match))
      return true;
  return false;
}

static void deliver_matches(delivery *self, pattern_matches found) {
  g_auto(fix_ledger) ledger = {};
  for (pattern_match *each = found.items; each < found.items + found.count; each++) {
    const pattern_actions *actions = each->pattern->actions;
    scope call;
    each->ledger = &ledger;
    if (is_repeated(found.items, each) || !open_call(self, &call, each))
      continue;
    self->has_failed = !scope_close(
        &call, actions->callback ? actions->callback(actions->user_data, seal_scope(&call),
                                                     seal_pattern_match(each))
                                 : match_report(each, actions->message, actions->fix));
  }
}

static bool wants_system_headers(const GPtrArray *patterns) {
  for (guint i = 0; i < patterns->len; i++)
    if (((const pattern *)patterns->pdata[i])->actions->system_headers)
      return true;
  return false;
}

// Most of a unit is prototypes, which hold no code.
static bool is_prototype(const ast_node *declaration) {
  return node_kind_of(declaration) == NODE_FunctionDecl && !node_part(declaration, AST_BODY);
}

bool patterns_deliver(const subscription *self, phase_event *event) {
  size_t start = results_mark();
  delivery state = {self, .event = event};
  g_autoptr(pattern_search) search = pattern_search_new(self->data, judge, &state);
  g_autoptr(GPtrArray) declarations = g_ptr_array_new();
  engine_ast_append_children(event->subject, declarations);
  bool system_headers = wants_system_headers(self->data);
  for (guint i = 0; i < declarations->len && !state.has_failed; i++) {
    ast_node *each = declarations->pdata[i];
    if (is_prototype(each))
      continue;
    state.in_system_header = node_in_system_header(each);
    size_t mark = results_mark();
    if (system_headers || !state.in_system_header)
      deliver_matches(&state, pattern_search_run(search, each));
    results_release(mark);
  }
  results_release(start);
  return !state.has_failed;
}
