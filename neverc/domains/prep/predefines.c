// What comes ahead of a unit's main file: predefined macros and injected text.
#include "domains/prep/macros.h"
#include "domains/prep/parser_extensions.h"
#include "domains/prep/token_text.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"
#include "domains/source/virtual_files.h"
#include "engine/source.h"
#include "job/obstacles.h"
#include "job/steps.h"
#include "slots/prep.h"

typedef struct predefines {
  GString *text;
  // Where the plugins' directives go: after the command line's macros, and before its -include.
  size_t insertion;
} predefines;

static const unit_subject predefines_subject = {.type = {"the predefined macros"}};
static const unit_subject injection_subject = {.type = {"the start of the token stream"}};

static void insert(predefines *self, const char *directives) {
  g_string_insert(self->text, self->insertion, directives);
  self->insertion += strlen(directives);
}

static bool define_computed_macros(phase_event *event) {
  g_autoptr(GString) directives = g_string_new("");
  if (!current_unit()->is_preprocessed)
    macros_declare_computed(directives);
  insert(event->subject, directives->str);
  return true;
}

static void fire_predefines(GString *text) {
  static const char command_line_end[] = "# 1 \"<built-in>\" 2\n";
  const char *marker = g_strrstr(text->str, command_line_end);
  predefines self = {text, marker ? marker + strlen(command_line_end) - text->str : 0};
  // The headers for editors must not hide the extensions that they stand in for.
  if (strstr(text->str, "#define NEVERC_EDITOR "))
    insert(&self, "#undef NEVERC_EDITOR\n");
  size_t start = self.insertion;
  unit_run_phase(unit_event(PHASE_PREP_PREDEFINES, &predefines_subject, &self, NULL),
                 define_computed_macros);
  use_log_add_predefines(text->str + start, self.insertion - start);
}

// As a file, the text can hold directives and has lines for errors to point at.
static void fire_injection(GString *predefined) {
  g_autoptr(GString) text = g_string_new("");
  phase_event event = unit_event(PHASE_PREP_BUILD_TOKEN_STREAM, &injection_subject, text, NULL);
  if (current_unit()->is_assembly || current_unit()->is_precompiled_header)
    unit_notify(event);
  else if (unit_run_phase(event, NULL) && text->len > 0)
    g_string_append_printf(predefined, "#include \"%s\"\n",
                           engine_file_path(virtual_file_add(VIRTUAL_INJECTED_NAME, text)));
}

static void check_records(void) {
  const struct job *job = job_current();
  bool is_preprocessed = current_unit()->is_preprocessed;
  if (job->producers->len || (is_preprocessed && job_only_checks(job)))
    return;
  unit_leave_out_applied(engine_source_position_of(engine_source_main_file_start()).text ?: "");
  if (is_preprocessed)
    obstacle_meet(OBSTACLE_PREPROCESSED_INPUT, (encounter){.name = current_task->name});
}

void prep_on_start(GString *predefined) {
  if (!current_unit()->is_assembly)
    check_records();
  fire_predefines(predefined);
  fire_injection(predefined);
  parser_begin();
}

NevercStatus prep_get_predefines(scope_ref frame, NevercText *text) {
  const predefines *self = NULL;
  TRY(frame_subject(frame, &predefines_subject.type, &self));
  *text = text_as_result(self->text);
  return OK;
}

static NevercStatus check_line(const char *argument, const char *text) {
  g_autofree char *trimmed = g_strchomp(g_strdup(text));
  if (strpbrk(text, "\r\n") || g_str_has_suffix(trimmed, "\\"))
    return bad_argument(argument, "one line", "a line break or a final backslash");
  return OK;
}

NevercStatus prep_define_macro(scope_ref frame, const char *name, const char *body) {
  predefines *self = NULL;
  TRY(frame_subject(frame, &predefines_subject.type, &self));
  g_autofree char *word = g_strndup(name, strcspn(name, "("));
  TRY(prep_check_identifier(word));
  TRY(check_line("name", name));
  TRY(check_line("body", body ? body : ""));
  insert(self, result_printf("#undef %s\n#define %s %s\n", word, name, body ? body : "1"));
  return OK;
}

NevercStatus prep_undefine_macro(scope_ref frame, const char *name) {
  predefines *self = NULL;
  TRY(frame_subject(frame, &predefines_subject.type, &self));
  TRY(prep_check_identifier(name));
  insert(self, result_printf("#undef %s\n", name));
  return OK;
}

NevercStatus prep_inject(scope_ref frame, NevercText text) {
  GString *injected = NULL;
  TRY(frame_subject(frame, &injection_subject.type, &injected));
  text = source_without_bom(text);
  if (text.Size > 0)
    g_string_append_c(g_string_append_len(injected, text.Data, text.Size), '\n');
  return OK;
}

NevercStatus prep_get_injected_text(scope_ref frame, NevercText *text) {
  const GString *injected = NULL;
  TRY(frame_subject(frame, &injection_subject.type, &injected));
  *text = text_as_result(injected);
  return OK;
}
