// Link passes, converters and linkers are subscriptions that get the link or the input.
#include "domains/link/state.h"
#include "host/checks.h"
#include "host/pass_filter.h"
#include "slots/link.h"

#include <string.h>

static bool run_on_link(const subscription *self, phase_event *event) {
  if (!filter_wants_task(self->pass_filter))
    return true;
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto run = (typeof(((NevercLinkPassDescriptor){}).Run))self->callback;
  return scope_close(&call, run(self->user_data, seal_scope(&call), seal_link(event->subject)));
}

static NevercStatus subscribe_to_link(phase_id phase, role as, void (*callback)(void), void *data,
                                      NevercStringList only) {
  subscription model = {.role = as,
                        .run = run_on_link,
                        .callback = callback,
                        .user_data = data,
                        .filters_files = true};
  return subscribe_with_pass_filter(phase, model, only);
}

NevercStatus link_registrar_register_pass(scope_ref, const NevercLinkPassDescriptor *pass) {
  phase_id phase = 0;
  TRY(phase_find(pass->Phase, &phase));
  if (!phase_is_in(phase, GROUP_LINK_STAGE) && phase != PHASE_LINK_READ_INPUTS &&
      phase != PHASE_LINK_POST_EMIT)
    return bad_argument("phase", "link.read_inputs, a link stage that steers, or link.post_emit",
                        "%s", pass->Phase);
  return subscribe_to_link(phase, ROLE_EDITOR, (void (*)(void))pass->Run, pass->UserData,
                           pass->Only);
}

NevercStatus link_registrar_register_linker(scope_ref, const NevercLinkerDescriptor *linker) {
  return subscribe_to_link(PHASE_LINK_FULL, ROLE_PROVIDER, (void (*)(void))linker->Run,
                           linker->UserData, (NevercStringList){});
}

static bool run_converter(const subscription *self, phase_event *event) {
  link_input *input = ((link_state *)event->subject)->probed;
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto convert = (typeof(((NevercInputConverterDescriptor){}).Convert))self->callback;
  NevercBytes data = {};
  NevercStatus status = convert(self->user_data, seal_scope(&call), seal_link_input(input), &data);
  if (status == OK)
    status = check_array(data.Data, data.Size, "data");
  return scope_close(&call,
                     status || current_task->failed ? status : link_phase_convert(input, data));
}

NevercStatus link_check_suffix(const char *name) {
  if (strrchr(name, '.') != name || strchr(name, '/'))
    return bad_argument("suffix", "a dot and what follows it, such as '.png'", "'%s'", name);
  return OK;
}

NevercStatus link_registrar_register_converter(scope_ref,
                                               const NevercInputConverterDescriptor *converter) {
  subscription model = {.role = ROLE_PROVIDER,
                        .run = run_converter,
                        .callback = (void (*)(void))converter->Convert,
                        .user_data = converter->UserData};
  return subscribe(PHASE_LINK_INPUT_PROBE, model, (NevercStringList){&converter->Suffix, 1});
}

static bool do_nothing(const subscription *, phase_event *) {
  return true;
}

NevercStatus link_registrar_need_results(scope_ref, NevercPhase stage) {
  phase_id phase = 0;
  TRY(phase_find(stage, &phase));
  if (!phase_is_in(phase, GROUP_LINK_STAGE))
    return bad_argument("stage", "a phase from link.resolve_symbols to link.relocate", "%s", stage);
  subscription model = {.role = ROLE_OBSERVER, .when = NEVERC_WHEN_AFTER, .run = do_nothing};
  return subscribe(phase, model, (NevercStringList){});
}
