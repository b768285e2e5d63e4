// Firing a phase: calling its subscribers in their roles.
#include "host/phases.h"
#include "host/session.h"
#include "host/usage.h"
#include "slots/core.h"

struct continuation {
  phase_event *event;
  bool (*builtin)(phase_event *event);
  // Where the search for the next interceptor starts.
  size_t next;
  bool used, succeeded;
};

// The next subscription in this role that the event is for, from `*index` on.
static const subscription *next_subscriber(const phase_event *event, role wanted, size_t *index) {
  const subscription *const *all = subscriptions_of(event->phase);
  while (all && all[*index]) {
    const subscription *each = all[(*index)++];
    if (each->role == wanted && subscription_wants(each, event->label) && !task_leaves_out(each) &&
        !(event->skip_callers &&
          (scope_is_calling(each->plugin) || !session_has_begun(each->plugin))))
      return each;
  }
  return NULL;
}

static bool call(const subscription *callee, phase_event *event) {
  if (callee->run)
    return callee->run(callee, event);
  scope frame;
  if (!scope_open(&frame, callee, event))
    return false;
  NevercPhaseCallback callback = (NevercPhaseCallback)callee->callback;
  return scope_close(&frame, callback(callee->user_data, seal_scope(&frame)));
}

static bool call_all(phase_event *event, role wanted, NevercWhen moment) {
  size_t index = 0;
  event->moment = moment;
  for (const subscription *each; (each = next_subscriber(event, wanted, &index));)
    if ((!moment || (each->when & moment)) && !call(each, event))
      return false;
  return !scope_halted();
}

static bool nothing_failed(void) {
  return current_task ? !current_task->failed : !session_failed();
}

bool phase_before(phase_event *event) {
  return call_all(event, ROLE_OBSERVER, NEVERC_WHEN_BEFORE);
}

bool phase_edit(phase_event *event) {
  return call_all(event, ROLE_EDITOR, 0);
}

bool phase_after(phase_event *event) {
  if (!call_all(event, ROLE_OBSERVER, NEVERC_WHEN_AFTER))
    return false;
  if (!nothing_failed())
    return true;
  return (!event->commit || event->commit(event)) &&
         call_all(event, ROLE_OBSERVER, NEVERC_WHEN_AFTER_COMMIT);
}

static bool count_success(bool succeeded, const phase_event *event, role used) {
  if (succeeded)
    usage_note_power(event->phase, used);
  return succeeded;
}

// A provider that asked for this label wins over one that takes everything.
bool phase_provide(phase_event *event) {
  const subscription *chosen = NULL;
  size_t index = 0;
  for (const subscription *each; (each = next_subscriber(event, ROLE_PROVIDER, &index));)
    if (!chosen || each->only)
      chosen = each;
  event->provided = chosen != NULL;
  if (!chosen)
    return !scope_halted();
  return count_success(call(chosen, event), event, ROLE_PROVIDER);
}

static bool run_innermost(phase_event *event, bool (*builtin)(phase_event *event)) {
  if (!phase_provide(event))
    return false;
  event->builtin_ran = !event->provided;
  if (event->builtin_ran && builtin && !builtin(event))
    return false;
  return phase_edit(event);
}

static bool run_from(phase_event *event, bool (*builtin)(phase_event *event), size_t next) {
  const subscription *interceptor = next_subscriber(event, ROLE_INTERCEPTOR, &next);
  if (!interceptor)
    return run_innermost(event, builtin);
  struct continuation rest = {event, builtin, next, .succeeded = true};
  scope frame;
  if (!scope_open(&frame, interceptor, event))
    return false;
  typeof(((NevercInterceptorDescriptor *)NULL)->Callback) callback = (void *)interceptor->callback;
  NevercStatus status =
      callback(interceptor->user_data, seal_scope(&frame), seal_continuation(&rest));
  return count_success(scope_close(&frame, status), event, ROLE_INTERCEPTOR) && rest.succeeded;
}

NevercStatus phase_proceed(struct continuation *rest, bool *succeeded) {
  if (rest->used)
    return fail(NEVERC_STATUS_INVALID_STATE, "a continuation can be called only once");
  TRY(scope_renew());
  rest->used = true;
  scope *caller = current_scope;
  scope_suspend(caller);
  *succeeded = rest->succeeded = run_from(rest->event, rest->builtin, rest->next);
  scope_resume(caller);
  return OK;
}

bool phase_run(phase_event *event, bool (*builtin)(phase_event *event)) {
  if (!phase_before(event))
    return false;
  if (run_from(event, builtin, 0))
    return phase_after(event);
  // Work that failed by itself still has an outcome to observe, but nothing to commit.
  if (!scope_halted())
    call_all(event, ROLE_OBSERVER, NEVERC_WHEN_AFTER);
  return false;
}
