// Skipping and replacing built-in machine passes.
#include "domains/mir/backend.h"
#include "host/diagnostics.h"
#include "host/plugin.h"
#include "slots/mir.h"

// These ask whether to run on each function, and the passes after them do not need their work.
static const char *const optional_passes[] = {"aarch64-a57-fp-load-balancing",
                                              "aarch64-ccmp",
                                              "aarch64-cond-br-tuning",
                                              "aarch64-condopt",
                                              "aarch64-copyelim",
                                              "aarch64-dead-defs",
                                              "aarch64-ldst-opt",
                                              "aarch64-mi-peephole-opt",
                                              "aarch64-redundantcondbranch",
                                              "aarch64-simdinstr-opt",
                                              "aarch64-stp-suppress",
                                              "block-placement",
                                              "branch-folder",
                                              "dead-mi-elimination",
                                              "early-ifcvt",
                                              "early-machinelicm",
                                              "early-tailduplication",
                                              "lrshrink",
                                              "machine-cp",
                                              "machine-cse",
                                              "machine-latecleanup",
                                              "machine-scheduler",
                                              "machine-sink",
                                              "machinelicm",
                                              "opt-phis",
                                              "peephole-opt",
                                              "post-RA-sched",
                                              "postmisched",
                                              "postra-machine-sink",
                                              "shrink-wrap",

                                              "stack-slot-coloring",
                                              "tailduplication",
                                              "x86-avoid-sfb",
                                              "x86-cf-opt",
                                              "x86-cmov-conversion",
                                              "x86-domain-reassignment",
                                              "x86-fixup-bw-insts",
                                              "x86-fixup-leas",
                                              "x86-optimize-leas"};

// From a pass's name to its subscription, which has no callback if it only skips the pass. They are
// not in the phase graph, as they stand between its phases. They never change after registration.
static GHashTable *replacements;

bool replacements_exist(void) {
  return replacements != NULL;
}

static const subscription *replacement_of(const char *name) {
  return replacements ? g_hash_table_lookup(replacements, name) : NULL;
}

bool replacements_made_by(const plugin *maker) {
  g_autoptr(GList) all = replacements ? g_hash_table_get_values(replacements) : NULL;
  for (const GList *each = all; each; each = each->next)
    if (((const subscription *)each->data)->plugin == maker)
      return true;
  return false;
}

static NevercStatus take_pass(const char *name, subscription model) {
  size_t index = 0;
  while (!g_str_equal(optional_passes[index], name))
    if (++index == G_N_ELEMENTS(optional_passes))
      return unknown_name("optional machine pass", name, optional_passes, index);
  const subscription *other = replacement_of(name);
  model.plugin = current_scope->plugin;
  if (other && (other->callback || model.callback))
    return fail(NEVERC_STATUS_CONFLICT, "both '%s' and '%s' replace the machine pass '%s'",
                other->plugin->descriptor.Id, model.plugin->descriptor.Id, name);
  if (!replacements)
    replacements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_hash_table_insert(replacements, (char *)optional_passes[index],
                      g_memdup2(&model, sizeof model));
  return OK;
}

static void run_replacement(const backend_hook *hook, mir_subject *subject) {
  const subscription *callee = hook->data;
  subject->is_replacement = true;
  phase_event event = backend_function_event(hook->phase, subject);
  if (callee->callback)
    mir_call_with_function(callee, &event);
  hook->owner->skips_pass = !subject->keeps_builtin;
}

static void stop_skipping(const backend_hook *hook, mir_subject *) {
  hook->owner->skips_pass = false;
}

bool backend_skips_pass(const backend *self) {
  return self->skips_pass;
}

void replacements_before_pass(backend *self, const char *name, phase_id phase) {
  if (replacement_of(name))
    backend_add_hook(self, (backend_hook){run_replacement, phase, .data = replacement_of(name)});
}

void replacements_after_pass(backend *self, const char *name) {
  if (replacement_of(name))
    backend_add_hook(self, (backend_hook){.run = stop_skipping});
}

void replacements_report_missing(const backend *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(optional_passes); i++) {
    const char *name = optional_passes[i];
    const subscription *each = replacement_of(name);
    if (!each || !each->callback ||
        g_ptr_array_find_with_equal_func(self->pass_names, name, g_str_equal, NULL))
      continue;
    g_autofree char *message =
        g_strdup_printf("the replacement of '%s' cannot be applied: that machine pass does not run "
                        "for this target and optimisation level",
                        name);
    report_diagnostic(SEVERITY_WARNING, each->plugin, 0, message, NULL, NULL);
  }
}

NevercStatus mir_provider_get_optional_passes(scope_ref, name_list *passes) {
  for (size_t i = 0; i < G_N_ELEMENTS(optional_passes); i++)
    list_add(passes, optional_passes[i]);
  return OK;
}

NevercStatus mir_provider_skip_pass(scope_ref, const char *name) {
  return take_pass(name, (subscription){.role = ROLE_PROVIDER});
}

NevercStatus mir_provider_replace_pass(scope_ref,
                                       const NevercMachineReplacementDescriptor *replacement) {
  return take_pass(replacement->Name,
                   (subscription){ROLE_PROVIDER, .callback = (void (*)(void))replacement->Callback,
                                  .user_data = replacement->UserData});
}

NevercStatus mir_provider_keep_pass(scope_ref frame) {
  mir_subject *subject = NULL;
  TRY(frame_subject(frame, &mir_subject_type, (void *)&subject));
  if (!subject->is_replacement || frame->role != ROLE_PROVIDER)
    return fail(NEVERC_STATUS_INVALID_STATE, "this callback does not replace a machine pass");
  subject->keeps_builtin = true;
  return OK;
}
