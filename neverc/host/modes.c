#include "host/modes.h"

#include "host/diagnostics.h"
#include "host/option.h"
#include "host/scope.h"
#include "host/session.h"

typedef struct mode {
  plugin *owner;
  char **options;
  NevercHook callback;
  void *user_data;
  size_t rank;
  bool is_registered;
} mode;

// In order of declaration. Null while there is none.
static GPtrArray *modes;
static const mode *registering;

static size_t mode_count(void) {
  return modes ? modes->len : 0;
}

bool mode_is_registering(void) {
  return registering != NULL;
}

// Modes have the odd ranks, and what is registered between two of them has the even one between.
size_t registration_rank(void) {
  return registering ? registering->rank : 2 * mode_count();
}

NevercStatus mode_declare(plugin *owner, const NevercModeDescriptor *descriptor) {
  if (!descriptor->Options.Count)
    return bad_argument("options", "at least one option", "none");
  mode added = {.owner = owner,
                .options = strings_copy(descriptor->Options),
                .callback = descriptor->Register,
                .user_data = descriptor->UserData,
                .rank = registration_rank() | 1};
  if (!modes)
    modes = g_ptr_array_new();
  g_ptr_array_add(modes, g_memdup2(&added, sizeof added));
  return OK;
}

static bool check_options(const mode *self) {
  for (char **each = self->options; *each; each++)
    if (!option_find(*each)) {
      option_unknown(*each);
      return report_error("plugin '%s' ties callbacks to an %s", self->owner->descriptor.Id,
                          last_error()->Message);
    }
  return true;
}

static bool option_is_on(const option *self) {
  const GPtrArray *values = self->values;
  return values->len && !(self->value_type == NEVERC_VALUE_BOOL &&
                          g_str_equal(values->pdata[values->len - 1], "false"));
}

static bool is_on(const mode *self) {
  for (char **each = self->options; *each; each++)
    if (option_is_on(option_find(*each)))
      return true;
  return false;
}

static bool follow_options(mode *self) {
  if (is_on(self) == self->is_registered)
    return true;
  if (self->is_registered)
    return report_error("an edit of the arguments turned '%s' off, but plugin '%s' has already "
                        "registered callbacks for it",
                        self->options[0], self->owner->descriptor.Id);
  self->is_registered = true;
  registering = self;
  bool succeeded = scope_call_as_hook(self->owner, HOOK_REGISTER, self->callback, self->user_data);
  registering = NULL;
  return succeeded && !session_failed();
}

// A mode may declare further modes, which the loop then reaches.
bool modes_register(void) {
  for (size_t i = 0; i < mode_count(); i++)
    if (!check_options(modes->pdata[i]) || !follow_options(modes->pdata[i]))
      return false;
  return true;
}

bool modes_left_off(const plugin *owner) {
  for (size_t i = 0; i < mode_count(); i++) {
    const mode *each = modes->pdata[i];
    if (each->owner == owner && !each->is_registered)
      return true;
  }
  return false;
}
