#include "domains/source/unit.h"

#include "host/diagnostics.h"
#include "job/obstacles.h"

static const task_local_type unit_type = {.size = sizeof(unit_facts)};

void unit_begin(unit_facts facts) {
  *(unit_facts *)task_local(&unit_type) = facts;
}

const unit_facts *current_unit(void) {
  return task_local(&unit_type);
}

NevercStatus require_unit(void) {
  if (engine_has_preprocessor())
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE, "this needs a translation unit, which %s does not have",
              scope_place(current_scope));
}

static NevercHandle seal_subject(const phase_event *event, bool output) {
  handle_kind kind = ((const unit_subject *)event->type)->kind;
  return output || !kind ? NEVERC_NO_HANDLE : seal_any((any_ref){kind, event->subject});
}

phase_event unit_event(phase_id phase, const unit_subject *type, void *subject, const char *label) {
  return (phase_event){.phase = phase,
                       .type = &type->type,
                       .subject = subject,
                       .label = label,
                       .handle = seal_subject};
}

GHashTable *unit_table(const task_local_type *table, GDestroyNotify free_value) {
  GHashTable **self = task_local(table);
  if (!*self)
    *self = g_hash_table_new_full(NULL, NULL, NULL, free_value);
  return *self;
}

void unit_release_table(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

bool unit_run_phase(phase_event event, bool (*builtin)(phase_event *event)) {
  if (!current_unit()->is_preprocessed)
    return phase_run(&event, builtin);
  return phase_before(&event) && (!builtin || builtin(&event)) && phase_after(&event);
}

void unit_leave_out_applied(const char *main_text) {
  if (current_unit()->is_preprocessed || g_str_has_prefix(main_text, "# 1 \""))
    obstacles_leave_out_applied(current_task->name, main_text, edits_preprocessing);
}

bool unit_notify(phase_event event) {
  return phase_before(&event) && phase_after(&event);
}

void unit_stop(raw_location location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  engine_stop_unit(location, message);
  current_task->failed = current_task->halted = true;
}

void unit_stop_at(raw_location location, const char *name) {
  unit_stop(location, "compilation stopped at '%s'", name);
}

void unit_error(raw_location location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  report_diagnostic(SEVERITY_ERROR, NULL, 0, message, &(source_place){.location = location}, NULL);
}

NevercStatus subscribe_provider(phase_id phase, const char *name,
                                bool (*run)(const subscription *self, phase_event *event),
                                void (*callback)(void), void *user_data, void *data) {
  subscription model = {.role = ROLE_PROVIDER,
                        .run = run,
                        .callback = callback,
                        .user_data = user_data,
                        .data = data};
  return subscribe(phase, model, (NevercStringList){&name, 1});
}

GPtrArray *provided_names(phase_id phase) {
  GPtrArray *names = g_ptr_array_new();
  EACH_SUBSCRIPTION (each, phase) {
    for (char **name = each->only; each->role == ROLE_PROVIDER && name && *name; name++)
      g_ptr_array_add(names, *name);
  }
  return names;
}

void text_free(void *text) {
  if (text)
    g_string_free(text, true);
}
