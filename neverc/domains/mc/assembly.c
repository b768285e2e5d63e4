// The assembly phases, filters on their text, and plugin directives.
#include "domains/mc/assembly.h"

#include "domains/mc/jobs.h"
#include "domains/mc/machine.h"
#include "domains/target/names.h"
#include "engine/assembly.h"
#include "host/diagnostics.h"
#include "host/plugin.h"
#include "host/results.h"
#include "host/scope.h"
#include "host/usage.h"
#include "slots/mc.h"

#include <string.h>

static const subject_type ASSEMBLY_SUBJECT = {"assembly text"};

phase_event assembly_event(assembly_subject *subject, phase_id phase) {
  return (phase_event){.phase = phase, .type = &ASSEMBLY_SUBJECT, .subject = subject};
}

bool assembly_parse_wanted(void) {
  return phase_active(PHASE_ASSEMBLY_PARSE);
}

GString *assembly_filter_input(const char *name, const char *text, size_t size) {
  if (job_input_was_compiled_here())
    return NULL;
  g_autoptr(GString) copy = g_string_new_len(text, (gssize)size);
  assembly_subject subject = {.path = name, .text = copy};
  phase_event event = assembly_event(&subject, PHASE_ASSEMBLY_PARSE);
  // After a failure, the unedited text would only add errors of its own.
  if (!phase_run(&event, NULL))
    return g_string_new("");
  return subject.edited ? g_steal_pointer(&copy) : NULL;
}

// An error is the plugin's only if the unedited text parses: text for an outside assembler may use
// syntax that LLVM's lacks.
static bool verify(const assembly_subject *subject, GBytes *original) {
  mc_toolkit *toolkit = machine_new_toolkit();
  g_autofree char *error =
      engine_mc_toolkit_assemble(toolkit, subject->text->str, subject->text->len, NULL);
  g_autofree char *earlier =
      error ? engine_mc_toolkit_assemble(toolkit, g_bytes_get_data(original, NULL),
                                         g_bytes_get_size(original), NULL)
            : NULL;
  engine_mc_toolkit_free(toolkit);
  return !error || earlier ||
         report_error("a plugin left the assembly of '%s' invalid: %s", current_task->name, error);
}

bool assembly_run_printing(assembly_subject *subject, GBytes *original) {
  phase_event event = assembly_event(subject, PHASE_ASSEMBLY_PRINT);
  if (!phase_run(&event, NULL))
    return false;
  event = assembly_event(subject, PHASE_ASSEMBLY_FINAL_VERIFY);
  return !subject->edited ||
         (phase_before(&event) && verify(subject, original) && phase_after(&event));
}

NevercStatus assembly_provider_get_path(scope_ref frame, NevercPath *path) {
  assembly_subject *subject = NULL;
  TRY(frame_subject(frame, &ASSEMBLY_SUBJECT, &subject));
  *path = subject->path;
  return OK;
}

NevercStatus assembly_provider_get_text(scope_ref frame, NevercText *text) {
  assembly_subject *subject = NULL;
  TRY(frame_subject(frame, &ASSEMBLY_SUBJECT, &subject));
  *text = (NevercText){result_text(subject->text->str, subject->text->len), subject->text->len};
  return OK;
}

NevercStatus assembly_provider_set_text(scope_ref frame, NevercText text) {
  assembly_subject *subject = NULL;
  TRY(frame_subject(frame, &ASSEMBLY_SUBJECT, &subject));
  usage_compare_edit(subject->text->str, subject->text->len, text.Data, text.Size);
  if (text.Size == subject->text->len &&
      memcmp(text.Data ?: "", subject->text->str, text.Size) == 0)
    return OK;
  g_string_append_len(g_string_truncate(subject->text, 0), text.Data, (gssize)text.Size);
  subject->edited = true;
  return OK;
}

static bool run_filter(const subscription *self, phase_event *event) {
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto filter = (typeof(((NevercAssemblyFilterDescriptor){}).Filter))self->callback;
  NevercText text = {}, result = {};
  NevercStatus status = assembly_provider_get_text(&call, &text)
                            ?: filter(self->user_data, seal_scope(&call), text, &result);
  status = status ?: check_array(result.Data, result.Size, "result");
  return scope_close(&call, status == OK && result.Data ? assembly_provider_set_text(&call, result)
                                                        : status);
}

NevercStatus assembly_provider_register_filter(scope_ref,
                                               const NevercAssemblyFilterDescriptor *filter) {
  phase_id phase = 0;
  TRY(phase_find(filter->Phase, &phase));
  if (phase != PHASE_ASSEMBLY_PARSE && phase != PHASE_ASSEMBLY_PRINT)
    return bad_argument("phase", "assembly.parse or assembly.print", "%s", filter->Phase);
  return subscribe(phase,
                   (subscription){.role = ROLE_EDITOR,
                                  .run = run_filter,
                                  .callback = (void (*)(void))filter->Filter,
                                  .user_data = filter->UserData},
                   (NevercStringList){});
}

// The `run` of a directive's subscription does nothing: the parser calls back where it meets one.
static bool await_directive(const subscription *, phase_event *) {
  return true;
}

static const subscription *find_directive(const char *name) {
  EACH_SUBSCRIPTION (each, PHASE_ASSEMBLY_PARSE)
    if (each->run == await_directive && g_str_equal(each->data, name))
      return each;
  return NULL;
}

NevercStatus assembly_provider_register_directive(scope_ref,
                                                  const NevercDirectiveDescriptor *directive) {
  const char *name = directive->Name;
  if (!g_regex_match_simple("^\\.[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0))
    return bad_argument("name", "a dot, then letters, digits and underscores", "'%s'", name);
  if (find_directive(name))
    return fail(NEVERC_STATUS_CONFLICT, "the directive '%s' is registered already", name);
  return subscribe(PHASE_ASSEMBLY_PARSE,
                   (subscription){.role = ROLE_EDITOR,
                                  .run = await_directive,
                                  .callback = (void (*)(void))directive->Expand,
                                  .user_data = directive->UserData,
                                  .data = (char *)g_intern_string(name)},
                   (NevercStringList){});
}

// LLVM has no list of its directives, so this tries to parse the name. A plugin cannot take such a
// name, because LLVM would prefer its own meaning for some names and the plugin's for others.
static bool is_built_in(mc_toolkit *toolkit, const char *name) {
  g_autofree char *error = engine_mc_toolkit_assemble(toolkit, name, strlen(name), NULL);
  return !error || !g_str_has_prefix(error, "unknown directive");
}

static void refuse_built_in_names(void) {
  static const task_local_type CHECKED = {sizeof(bool), NULL};
  bool *checked = current_task ? task_local(&CHECKED) : NULL;
  if (!checked || *checked)
    return;
  *checked = true;
  mc_toolkit *toolkit = machine_new_toolkit();
  EACH_SUBSCRIPTION (each, PHASE_ASSEMBLY_PARSE) {
    if (each->run == await_directive && is_built_in(toolkit, each->data))
      report_error("plugin '%s' adds the directive '%s', which the assembler for %s has already; "
                   "give it another name",
                   each->plugin->descriptor.Id, (char *)each->data, current_target_spec()->triple);
  }
  engine_mc_toolkit_free(toolkit);
}

const char *assembly_next_directive(size_t *cursor) {
  const subscription *const *all = subscriptions_of(PHASE_ASSEMBLY_PARSE);
  while (all[*cursor]) {
    const subscription *each = all[(*cursor)++];
    if (each->run != await_directive)
      continue;
    refuse_built_in_names();
    return each->data;
  }
  return NULL;
}

char *assembly_expand_directive(const char *name, const char *arguments, const char *file) {
  const subscription *directive = find_directive(name);
  g_autoptr(GString) text = g_string_new(arguments);
  assembly_subject subject = {.path = file, .text = text};
  phase_event event = assembly_event(&subject, PHASE_ASSEMBLY_PARSE);
  scope call;
  if (scope_halted() || !scope_open(&call, directive, &event))
    return g_strdup("");
  auto expand = (typeof(((NevercDirectiveDescriptor){}).Expand))directive->callback;
  const char *result = NULL;
  NevercStatus status = expand(directive->user_data, seal_scope(&call), arguments, &result);
  char *expansion = g_strdup(status != OK ? "" : result ?: subject.edited ? text->str : "");
  scope_close(&call, status);
  return expansion;
}
