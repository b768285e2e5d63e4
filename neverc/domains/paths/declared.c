#include "domains/paths/declared.h"

#include "domains/paths/reports.h"
#include "domains/paths/summaries.h"
#include "host/scope.h"

enum { MAX_LISTS = 4 };

typedef struct declaration {
  const rule *rule;
  declared_check *check;
  size_t count;
  declared_list lists[MAX_LISTS];
  char **entries[MAX_LISTS];
} declaration;

// Options can be read only in their plugin's scope.
static bool read_forms(const subscription *subscriber, phase_event *event, form_table *forms) {
  const declaration *self = subscriber->data;
  scope call;
  if (!scope_open(&call, subscriber, event))
    return false;
  NevercStatus status = OK;
  for (size_t i = 0; i < self->count && status == OK; i++)
    status = forms_parse(forms, self->lists[i].role, (const char *const *)self->entries[i],
                         self->lists[i].argument);
  return scope_close(&call, status);
}

static bool run_declared(const subscription *subscriber, phase_event *event) {
  const declaration *self = subscriber->data;
  g_autoptr(form_table) forms = forms_new();
  if (!read_forms(subscriber, event, forms))
    return false;
  if (!unit_can_be_explored())
    return true;
  explorer_begin();
  if (summaries_begin(forms, self->rule->tag))
    self->check(subscriber, self->rule, forms);
  bool is_saved = summaries_end();
  return explorer_end() && is_saved;
}

bool checkers_are_declared(void) {
  EACH_SUBSCRIPTION (each, PHASE_SEMA_ANALYZE)
    if (each->run == run_declared)
      return true;
  return false;
}

NevercStatus declare_checker(const plugin *owner, const char *rule_name, const char *help,
                             const declared_list *lists, size_t count, declared_check *check) {
  declaration made = {.check = check, .count = count};
  for (size_t i = 0; i < count; i++) {
    if (lists[i].is_required && !lists[i].entries.Count)
      return bad_argument(lists[i].argument, "at least one function or option", "none");
    made.lists[i] = (declared_list){.role = lists[i].role, .argument = lists[i].argument};
    made.entries[i] = strings_copy(lists[i].entries);
    TRY(forms_parse(NULL, lists[i].role, (const char *const *)made.entries[i], lists[i].argument));
  }
  if (!(made.rule = rule_with_tag(result_printf("%s:%s", owner->descriptor.Id, rule_name)))) {
    TRY(rule_register(owner, &(NevercRuleDescriptor){.Name = rule_name, .Help = help}));
    TRY(rule_look_up(owner, rule_name, &made.rule));
  }
  TRY(reports_register_rule(owner));
  summaries_announce();
  subscription model = {.role = ROLE_OBSERVER,
                        .when = NEVERC_WHEN_AFTER,
                        .run = run_declared,
                        .data = g_memdup2(&made, sizeof made)};
  return subscribe(PHASE_SEMA_ANALYZE, model, (NevercStringList){});
}
