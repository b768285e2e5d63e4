// Building the phase graph.
#include "host/phases.h"
#include "host/symbol_names.h"

#include "host/modes.h"
#include "host/plugin.h"
#include "host/scope.h"
#include "host/session.h"

#include <stdio.h>

GPtrArray *phase_subscriptions[PHASE_COUNT + 1];
const char *const role_powers[] = {"observe", "edit", "intercept", "provide"};

NevercStatus phase_find(const char *name, phase_id *phase) {
  const char *names[PHASE_COUNT + 1];
  for (*phase = 0; *phase < PHASE_COUNT; ++*phase) {
    names[*phase] = phase_infos[*phase].name;
    if (strcmp(names[*phase], name) == 0)
      return OK;
  }
  return unknown_name("phase", name, names, PHASE_COUNT);
}

static NevercStatus check_power(const phase_info *info, role wanted) {
  if (info->roles & (1U << wanted))
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s lacks the power '%s'; it allows: %s", info->name,
              role_powers[wanted], info->powers);
}

static NevercStatus check_filter(const phase_info *info, NevercStringList only) {
  if (only.Count && !info->only)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s has nothing for 'only' to filter", info->name);
  for (size_t i = 0; info->check_only && i < only.Count; i++)
    TRY(info->check_only(only.Items[i]));
  return OK;
}

static bool filter_has(const subscription *each, const char *label) {
  bool is_symbol = phase_infos[each->phase].only_symbols;
  for (char **wanted = each->only; wanted && label && *wanted; wanted++)
    if (is_symbol ? symbol_answers_to(label, *wanted) : g_str_equal(label, *wanted))
      return true;
  return false;
}

static NevercStatus check_sole_provider(phase_id phase, NevercStringList only) {
  EACH_SUBSCRIPTION (other, phase) {
    if (other->role != ROLE_PROVIDER)
      continue;
    const char *first = other->plugin->descriptor.Id;
    const char *second = current_scope->plugin->descriptor.Id;
    if (!other->only && !only.Count)
      return fail(NEVERC_STATUS_CONFLICT,
                  "%s takes one provider, but both '%s' and '%s' provide it",
                  phase_infos[phase].name, first, second);
    for (size_t j = 0; j < only.Count; j++)
      if (filter_has(other, only.Items[j]))
        return fail(NEVERC_STATUS_CONFLICT, "both '%s' and '%s' provide '%s' at %s", first, second,
                    only.Items[j], phase_infos[phase].name);
  }
  return OK;
}

char **strings_copy(NevercStringList strings) {
  char **copy = strings.Count ? g_new0(char *, strings.Count + 1) : NULL;
  for (size_t i = 0; i < strings.Count; i++)
    copy[i] = g_strdup(strings.Items[i]);
  return copy;
}

// Plugins register in plugin order, so only a mode's subscription goes anywhere but to the end.
static void insert_by_rank(GPtrArray *all, subscription *added) {
  guint place = all->len;
  while (place && ((const subscription *)all->pdata[place - 1])->rank > added->rank)
    place--;
  g_ptr_array_insert(all, (gint)place, added);
}

NevercStatus subscribe(phase_id phase, subscription model, NevercStringList only) {
  TRY(scope_require_registration());
  TRY(check_power(&phase_infos[phase], model.role));
  TRY(check_filter(&phase_infos[phase], only));
  if (model.role == ROLE_PROVIDER)
    TRY(check_sole_provider(phase, only));
  model.phase = phase;
  model.plugin = current_scope->plugin;
  model.only = strings_copy(only);
  model.rank = registration_rank();
  if (model.role != ROLE_OBSERVER) {
    model.plugin->edits_back_end |= phase_infos[phase].in_lto == IN_LTO_DEFERRED;
    model.plugin->edits_lto |= phase_infos[phase].in_lto == IN_LTO_ONLY;
  }
  if (!phase_active(phase))
    phase_subscriptions[phase] = g_ptr_array_new_null_terminated(1, NULL, true);
  insert_by_rank(phase_subscriptions[phase], g_memdup2(&model, sizeof model));
  return OK;
}

bool subscription_wants(const subscription *self, const char *label) {
  return !self->only || filter_has(self, label);
}

bool phase_has(phase_id phase, role wanted) {
  EACH_SUBSCRIPTION (each, phase)
    if (each->role == wanted)
      return true;
  return false;
}

bool phase_wants(phase_id phase, const char *label) {
  EACH_SUBSCRIPTION (each, phase)
    if (subscription_wants(each, label))
      return true;
  return false;
}

bool phase_group_active(unsigned groups) {
  EACH_PHASE (phase)
    if (phase_active(phase) && phase_is_in(phase, groups))
      return true;
  return false;
}

NevercStatus require_one_of_phases(const phase_id *phases) {
  const phase_event *event = current_scope->event;
  for (const phase_id *each = phases; event && *each != PHASE_COUNT; each++)
    if (*each == event->phase)
      return OK;
  g_autoptr(GString) names = g_string_new(phase_infos[*phases].name);
  for (const phase_id *each = phases + 1; *each != PHASE_COUNT; each++)
    g_string_append_printf(names, "%s%s", each[1] == PHASE_COUNT ? " and " : ", ",
                           phase_infos[*each].name);
  return fail(NEVERC_STATUS_INVALID_STATE, "it works only at %s, not at %s", names->str,
              scope_place(current_scope));
}

void session_list_phases(void) {
  for (const phase_info *info = phase_infos; info->name; info++)
    printf("%-37s %-26s %s\n", info->name, info->powers, info->summary);
}
