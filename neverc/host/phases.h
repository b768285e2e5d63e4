// The phase graph: who subscribed to what, and firing a phase.
#pragma once

#include "host/errors.h"
#include "schema/phase_ids.h"

#include <glib.h>

typedef enum role { ROLE_OBSERVER, ROLE_EDITOR, ROLE_INTERCEPTOR, ROLE_PROVIDER, ROLE_HOOK } role;

// The power that each role but the hook needs.
extern const char *const role_powers[];

// What the schema says of a phase. docs/extending.md describes its keys.
typedef struct phase_info {
  const char *name, *summary;
  // The roles that it takes, as bits, and the schema's words for them.
  unsigned roles;
  const char *powers;
  // What a subscription's `Only` names here, or null if it takes no filter.
  const char *only;
  NevercStatus (*check_only)(const char *name);
  // Whether its labels are symbols, which `Only` may give in any spelling.
  bool only_symbols;
  // As bits.
  unsigned groups;
  phase_step step;
  phase_in_lto in_lto;
  bool after_preprocessing;
} phase_info;
extern const phase_info phase_infos[];

static inline bool phase_is_in(phase_id phase, unsigned groups) {
  return (phase_infos[phase].groups & groups) != 0;
}

// Marks what an event's subject points to. Each domain defines its own, and compares addresses.
typedef struct subject_type {
  // Such as "an IR module", for the error when a slot is called at the wrong phase.
  const char *description;
} subject_type;

// One firing of a phase.
typedef struct phase_event {
  phase_id phase;
  const subject_type *type;
  void *subject;
  // What `Only` filters match: a token kind, an opcode, a pass name.
  const char *label;
  // Seals frame.input_handle or frame.output_handle. Without it both are null.
  NevercHandle (*handle)(const struct phase_event *event, bool output);
  // Makes the result final, between the `after` and `after_commit` observers. It may be null.
  bool (*commit)(struct phase_event *event);
  // For phases that a plugin's own slot call can fire, such as diagnostic.emit. Plugins that are
  // already in a callback on this thread are skipped, not entered again. So are those whose begin
  // hook has not run or whose end hook has, since a hook can make such a call too.
  bool skip_callers;
  // Set by the graph.
  bool provided, builtin_ran;
  NevercWhen moment;
} phase_event;

typedef struct subscription subscription;
struct subscription {
  // Set by whoever subscribes.
  role role;
  NevercWhen when;
  // Calls the plugin between scope_open and scope_close, as often as the event calls for. Null
  // calls `callback` once as a NevercPhaseCallback.
  bool (*run)(const subscription *self, phase_event *event);
  void (*callback)(void);
  void *user_data;
  // The domain's own.
  void *data;
  // For a pass: the functions or files that `run` is to call it for. See pass_filter.h.
  char **pass_filter;
  // What job/obstacles.h cannot tell from the phase. The first is about `pass_filter`.
  bool filters_files, needs_whole_program, skips_system_headers;

  // Set by subscribe.
  phase_id phase;
  struct plugin *plugin;
  // Null-terminated, or null for no filter.
  char **only;
  size_t rank;
};

// A null-terminated copy, or null for an empty list.
char **strings_copy(NevercStringList strings);

NevercStatus phase_find(const char *name, phase_id *phase);

// Adds a subscription of the registering plugin, if the phase has the power for its role. Two
// providers clash when neither has a filter or their filters share a name.
NevercStatus subscribe(phase_id phase, subscription model, NevercStringList only);

// Null for a phase without subscriptions. Read them with EACH_SUBSCRIPTION.
extern GPtrArray *phase_subscriptions[];
static inline bool phase_active(phase_id phase) {
  return phase_subscriptions[phase] != NULL;
}

// The phase's subscriptions in order, followed by null, or null if it has none. They never change
// after registration.
static inline const subscription *const *subscriptions_of(phase_id phase) {
  return phase_active(phase) ? (const subscription *const *)phase_subscriptions[phase]->pdata
                             : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration.
#define EACH_PHASE(phase) for (phase_id phase = 0; phase < PHASE_COUNT; phase++)
#define EACH_SUBSCRIPTION(each, phase)                                                             \
  for (const subscription *const *each##_at = subscriptions_of(phase), *each;                      \
       each##_at && (each = *each##_at); each##_at++)
// NOLINTEND(bugprone-macro-parentheses)

bool phase_has(phase_id phase, role wanted);
// Whether any phase in one of these groups has a subscription.
bool phase_group_active(unsigned groups);
// Whether any subscription would be called for this label.
bool phase_wants(phase_id phase, const char *label);
bool subscription_wants(const subscription *self, const char *label);

// Fails unless the running callback is at one of the phases. For a member of the frame, the schema
// gives them: require_phase(PHASES_WITH_SET_PRODUCT).
#define require_phase(...) require_one_of_phases((const phase_id[]){__VA_ARGS__, PHASE_COUNT})
NevercStatus require_one_of_phases(const phase_id *phases);

// Firing. Each returns false once a callback has failed or the session is cancelled; the failure is
// already reported, and the task is marked.

// The whole phase: observers, interceptors, the provider or `builtin` (which may be null), editors.
// It also returns false if `builtin` does. An interceptor may skip the work: see `builtin_ran`.
bool phase_run(phase_event *event, bool (*builtin)(phase_event *event));

// The pieces, for phases that begin and end in different engine callbacks. phase_before and
// phase_after call the observers, the latter also those of `after_commit` if nothing has failed.
bool phase_before(phase_event *event);
bool phase_provide(phase_event *event);
bool phase_edit(phase_event *event);
bool phase_after(phase_event *event);

struct continuation;
NevercStatus phase_proceed(struct continuation *rest, bool *succeeded);
