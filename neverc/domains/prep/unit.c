#include "domains/prep/unit.h"

#include "domains/prep/parser_extensions.h"
#include "host/diagnostics.h"

static const task_local_type unit_type = {.size = sizeof(unit_facts)};

const unit_facts *prep_unit(void) {
  return task_local(&unit_type);
}

NevercStatus prep_require_unit(void) {
  if (engine_has_preprocessor())
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE, "this needs a translation unit, which %s does not have",
              scope_place(current_scope));
}

prep_hooks prep_on_unit(unit_facts facts) {
  *(unit_facts *)task_local(&unit_type) = facts;
  bool extends_syntax = phase_group_active(GROUP_SYNTAX_EXTENSION);
  if (extends_syntax)
    parser_declare_attributes();
  if (!facts.is_source)
    return (prep_hooks){};
  bool changes_tokens = extends_syntax || phase_active(PHASE_PREP_TOKEN);
  bool may_invent_files = phase_active(PHASE_SOURCE_RESOLVE_INPUT) ||
                          phase_active(PHASE_PREP_INCLUDE) ||
                          phase_active(PHASE_PREP_BUILD_TOKEN_STREAM);
  return (prep_hooks){
      .start = phase_group_active(GROUP_SOURCE | GROUP_PREP | GROUP_SYNTAX),
      .searches = may_invent_files,
      .opens = may_invent_files || phase_active(PHASE_SOURCE_OPEN) ||
               phase_active(PHASE_SOURCE_AFTER_OPEN),
      .files = phase_active(PHASE_SOURCE_ENTER_FILE) || phase_active(PHASE_SOURCE_EXIT_FILE) ||
               phase_active(PHASE_PREP_EMBED),
      .directives = changes_tokens || phase_active(PHASE_PREP_CONDITIONAL) ||
                    phase_active(PHASE_PREP_SKIPPED_RANGE) || phase_active(PHASE_PREP_PRAGMA),
      .macros = phase_group_active(GROUP_PREP_MACRO),
      .queries =
          phase_active(PHASE_PREP_FEATURE_QUERY) || phase_active(PHASE_SYNTAX_EXTENSION_ATTRIBUTE),
      // Only its last token tells that the main file has ended.
      .tokens = changes_tokens || phase_active(PHASE_SOURCE_EXIT_FILE),
      .comments = phase_active(PHASE_PREP_COMMENT),
      .parser = phase_active(PHASE_SYNTAX_PARSE) || phase_active(PHASE_SYNTAX_EXTENSION_ATTRIBUTE),
  };
}

static NevercHandle seal_subject(const phase_event *event, bool output) {
  handle_kind kind = ((const prep_subject *)event->type)->kind;
  return output || !kind ? NEVERC_NO_HANDLE : seal_any((any_ref){kind, event->subject});
}

phase_event prep_event(phase_id phase, const prep_subject *type, void *subject, const char *label) {
  return (phase_event){.phase = phase,
                       .type = &type->type,
                       .subject = subject,
                       .label = label,
                       .handle = seal_subject};
}

GHashTable *prep_table(const task_local_type *table, GDestroyNotify free_value) {
  GHashTable **self = task_local(table);
  if (!*self)
    *self = g_hash_table_new_full(NULL, NULL, NULL, free_value);
  return *self;
}

void prep_release_table(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

bool prep_run(phase_event event, bool (*builtin)(phase_event *event)) {
  if (!prep_unit()->is_preprocessed)
    return phase_run(&event, builtin);
  return phase_before(&event) && (!builtin || builtin(&event)) && phase_after(&event);
}

bool prep_notify(phase_event event) {
  return phase_before(&event) && phase_after(&event);
}

void prep_stop(raw_location location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  engine_stop_unit(location, message);
  current_task->failed = current_task->halted = true;
}

void prep_stop_at(raw_location location, const char *name) {
  prep_stop(location, "compilation stopped at '%s'", name);
}

void prep_error(raw_location location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  report_diagnostic(SEVERITY_ERROR, NULL, 0, message, &(source_place){.location = location}, NULL);
}

NevercStatus prep_provide(phase_id phase, const char *name,
                          bool (*run)(const subscription *self, phase_event *event),
                          void (*callback)(void), void *user_data, void *data) {
  subscription model = {.role = ROLE_PROVIDER,
                        .run = run,
                        .callback = callback,
                        .user_data = user_data,
                        .data = data};
  return subscribe(phase, model, (NevercStringList){&name, 1});
}

GPtrArray *prep_provided_names(phase_id phase) {
  GPtrArray *names = g_ptr_array_new();
  EACH_SUBSCRIPTION (each, phase) {
    for (char **name = each->only; each->role == ROLE_PROVIDER && name && *name; name++)
      g_ptr_array_add(names, *name);
  }
  return names;
}

bool prep_is_identifier(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (!g_ascii_isalnum(text[i]) && text[i] != '_' && text[i] != '$' && (guchar)text[i] < 0x80)
      return false;
  return length > 0 && !g_ascii_isdigit(text[0]);
}

NevercStatus prep_check_identifier(const char *name) {
  return prep_is_identifier(name, strlen(name))
             ? OK
             : bad_argument("name", "an identifier", "'%s'", name);
}

void prep_free_text(void *text) {
  if (text)
    g_string_free(text, true);
}
