// CORE: what a context or a frame knows, and what it can report.
#include "engine/host.h"
#include "host/diagnostics.h"
#include "host/plugin.h"
#include "host/session.h"
#include "slots/core.h"

NevercStatus core_set_state(scope_ref context, void *state) {
  plugin *owner = context->plugin;
  switch (context->hook) {
  case HOOK_PROCESS_BEGIN: owner->process_state = state; return OK;
  case HOOK_SESSION_BEGIN: owner->session_state = state; return OK;
  case HOOK_TASK_BEGIN: current_task->plugin_states[owner->index] = state; return OK;
  default:
    return fail(NEVERC_STATUS_INVALID_STATE, "state is set in a begin hook, not in %s",
                scope_place(context));
  }
}

NevercStatus core_get_state(scope_ref scope, NevercStateLevel level, void **state) {
  const plugin *owner = scope->plugin;
  if (level != NEVERC_STATE_TASK)
    *state = level == NEVERC_STATE_PROCESS ? owner->process_state : owner->session_state;
  else if (current_task)
    *state = current_task->plugin_states[owner->index];
  return OK;
}

NevercStatus core_get_plugin_id(scope_ref scope, NevercName *id) {
  *id = scope->plugin->descriptor.Id;
  return OK;
}

NevercStatus core_get_task_kind([[maybe_unused]] scope_ref scope, NevercName *kind) {
  *kind = current_task ? task_kind_name(current_task->kind) : NULL;
  return OK;
}

NevercStatus core_get_task_name([[maybe_unused]] scope_ref scope, const char **name) {
  *name = current_task ? current_task->name : NULL;
  return OK;
}

NevercStatus core_get_task_id([[maybe_unused]] scope_ref scope, uint64_t *id) {
  *id = current_task ? current_task->id : 0;
  return OK;
}

NevercStatus core_get_phase(scope_ref frame, NevercPhase *phase) {
  *phase = scope_place(frame);
  return OK;
}

NevercStatus core_get_when(scope_ref frame, NevercName *when) {
  *when = scope_moment(frame);
  return OK;
}

#define TARGET(field)                                                                              \
  (current_task && current_task->target.field ? current_task->target.field : session_target.field)

NevercStatus core_get_target_triple([[maybe_unused]] scope_ref scope, const char **triple) {
  *triple = TARGET(triple) ?: "";
  return OK;
}

NevercStatus core_get_cpu([[maybe_unused]] scope_ref scope, const char **cpu) {
  *cpu = TARGET(cpu) ?: "";
  return OK;
}

NevercStatus core_get_features([[maybe_unused]] scope_ref scope, string_list *features) {
  for (const char *const *each = TARGET(features); each && *each; each++)
    list_add(features, *each);
  return OK;
}

NevercStatus core_get_object_format([[maybe_unused]] scope_ref scope, const char **format) {
  *format = engine_object_format(TARGET(triple) ?: "");
  return OK;
}

static any_ref event_object(const phase_event *event, bool output) {
  return event->handle ? unseal_any(event->handle(event, output)) : (any_ref){};
}

NevercStatus core_get_input_handle(scope_ref frame, any_ref *input) {
  *input = event_object(frame->event, false);
  return OK;
}

NevercStatus core_get_output_handle(scope_ref frame, any_ref *output) {
  *output = event_object(frame->event, true);
  return OK;
}

static NevercStatus emit(scope_ref caller, severity level, const char *message, uint32_t code,
                         any_ref at) {
  source_place place;
  TRY(handle_locate(at, "at", &place));
  report_finding((diagnostic){.level = level,
                              .message = message,
                              .place = place,
                              .plugin_id = caller->plugin->descriptor.Id,
                              .code = code});
  // Failing the call ends a loop that would go on reporting for ever.
  return diagnostics_overflowed() ? core_check_cancelled(caller) : OK;
}

NevercStatus core_emit_remark(scope_ref scope, const char *message, uint32_t code, any_ref at) {
  return emit(scope, SEVERITY_REMARK, message, code, at);
}

NevercStatus core_emit_warning(scope_ref scope, const char *message, uint32_t code, any_ref at) {
  return emit(scope, SEVERITY_WARNING, message, code, at);
}

NevercStatus core_emit_error(scope_ref scope, const char *message, uint32_t code, any_ref at) {
  return emit(scope, SEVERITY_ERROR, message, code, at);
}

NevercStatus core_emit_fatal(scope_ref scope, const char *message, uint32_t code, any_ref at) {
  return emit(scope, SEVERITY_FATAL, message, code, at);
}
