// Skipping and replacing built-in machine passes.
#include "domains/mir/backend.h"
#include "engine/pass_gate.h"
#include "host/diagnostics.h"
#include "host/plugin.h"
#include "slots/ir.h"
#include "slots/mir.h"

// These passes can be skipped: each asks LLVM's pass gate before it runs on a function, and no
// later pass needs its work.
static const char *const *const common_optional_passes = NAMES(
    "block-placement", "branch-folder", "dead-mi-elimination", "early-ifcvt", "early-machinelicm",
    "early-tailduplication", "lrshrink", "machine-cp", "machine-cse", "machine-latecleanup",
    "machine-scheduler", "machine-sink", "machinelicm", "opt-phis", "peephole-opt", "post-RA-sched",
    "postmisched", "postra-machine-sink", "shrink-wrap", "stack-slot-coloring", "tailduplication");

static void add_new_names(GPtrArray *sorted, const char *const *names) {
  for (; *names; names++) {
    unsigned place = 0;
    while (place < sorted->len && strcmp(sorted->pdata[place], *names) < 0)
      place++;
    if (place == sorted->len || !g_str_equal(sorted->pdata[place], *names))
      g_ptr_array_insert(sorted, (int)place, (char *)*names);
  }
}

// Those of every architecture, sorted. The names are static.
static GPtrArray *list_optional_passes(void) {
  GPtrArray *passes = g_ptr_array_new();
  add_new_names(passes, common_optional_passes);
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
    add_new_names(passes, architectures[i]->back_end->optional_passes);

  return passes;
}

// From a pass's name to its subscription, which has no callback if it only skips the pass. They are
// not in the phase graph, as they stand between its phases. They never change after registration.
static GHashTable *replacements;

bool replacements_exist(void) {
  return replacements != NULL;
}

static const subscription *replacement_of(const char *name) {
  return replacements ? g_hash_table_lookup(replacements, name) : NULL;
}

static NevercStatus find_pass(GPtrArray *passes, const char *name, unsigned *index) {
  if (!g_ptr_array_find_with_equal_func(passes, name, g_str_equal, index))
    return unknown_name("optional machine pass", name, (const char **)passes->pdata, passes->len);
  return OK;
}

static NevercStatus take_pass(const char *name, subscription model) {
  g_autoptr(GPtrArray) passes = list_optional_passes();
  unsigned index = 0;
  TRY(find_pass(passes, name, &index));
  const subscription *other = replacement_of(name);
  model.plugin = current_scope->plugin;
  if (other && (other->callback || model.callback))
    return fail(NEVERC_STATUS_CONFLICT, "both '%s' and '%s' replace the machine pass '%s'",
                other->plugin->descriptor.Id, model.plugin->descriptor.Id, name);
  model.plugin->edits_back_end = true;
  if (!replacements)
    replacements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_hash_table_insert(replacements, passes->pdata[index], g_memdup2(&model, sizeof model));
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
  g_autoptr(GPtrArray) passes = replacements ? list_optional_passes() : NULL;
  for (size_t i = 0; passes && i < passes->len; i++) {
    const char *name = passes->pdata[i];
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
  g_autoptr(GPtrArray) all = list_optional_passes();
  for (size_t i = 0; i < all->len; i++)
    list_add(passes, all->pdata[i]);
  return OK;
}

NevercStatus mir_provider_skip_pass(scope_ref, const char *name) {
  return take_pass(name, (subscription){.role = ROLE_PROVIDER});
}

NevercStatus mir_provider_skip_passes_in_function(ir_builder_ref builder, ir_operand_ref function,
                                                  string_list names) {
  g_autoptr(GPtrArray) optional = list_optional_passes();
  const char *earlier = NULL;
  TRY(ir_core_get_attribute(function, SKIPPED_PASSES_ATTRIBUTE, -1, &earlier));
  g_auto(GStrv) earlier_names = g_strsplit(earlier ? earlier : "", ",", -1);
  g_autoptr(GPtrArray) skipped = g_ptr_array_new_null_terminated(1, NULL, true);
  add_new_names(skipped, (const char *const *)earlier_names);
  for (size_t i = 0; i < names.count; i++) {
    TRY(find_pass(optional, names.items[i], NULL));
    add_new_names(skipped, NAMES(names.items[i]));
  }
  g_autofree char *text = g_strjoinv(",", (char **)skipped->pdata);
  return ir_builder_add_attribute(builder, function, SKIPPED_PASSES_ATTRIBUTE, text, -1);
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
