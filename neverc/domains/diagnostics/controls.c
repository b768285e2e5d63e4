#include "domains/diagnostics/controls.h"

#include "domains/diagnostics/nolint.h"
#include "domains/diagnostics/pragmas.h"
#include "domains/diagnostics/rule_settings.h"
#include "domains/diagnostics/tags.h"
#include "engine/diagnostic_events.h"
#include "engine/incremental.h"
#include "host/diagnostics.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/job.h"

// One finding's way through the controls.
struct verdict {
  const char *tag;
  // Its level whenever it is on, and what that was before the options.
  severity level, own_level;
  bool is_on;
  // -Werror=TAG is for all folders, so it must not turn on what one of them has turned off.
  bool is_off_in_folder;
  bool escapes_werror;
};

// Whoever raises all of a plugin's findings does not mean its remarks.
static void raise_to(struct verdict *self, const char *name, severity level) {
  if (self->level != SEVERITY_REMARK || g_str_equal(name, self->tag))
    self->level = level;
}

static const char *selector_after(const struct verdict *self, const char *prefix,
                                  const char *option) {
  const char *name = g_str_has_prefix(option, prefix) ? option + strlen(prefix) : NULL;
  return name && tag_selects(name, self->tag) ? name : NULL;
}

// `option` is what follows -W.
static void follow_option(struct verdict *self, const char *option) {
  const char *name = NULL;
  if (selector_after(self, "", option)) {
    self->is_on = true;
    self->is_off_in_folder = false;
  } else if ((name = selector_after(self, "error=", option))) {
    self->is_on = !self->is_off_in_folder;
    raise_to(self, name, SEVERITY_ERROR);
  } else if (selector_after(self, "no-error=", option)) {
    self->level = MIN(self->level, SEVERITY_WARNING);
    self->escapes_werror = true;
  } else if (selector_after(self, "no-", option)) {
    self->is_on = false;
    self->level = self->own_level;
  }
}

// A compile has its own options, since -Xclang and plugins can add to them.
static void follow_options(struct verdict *self) {
  const struct job *job = job_current();
  const GArray *arguments = invocation.compiler_arguments ?: invocation.arguments;
  g_autoptr(GArray) options =
      job && job->kind == JOB_COMPILE ? g_array_ref(job->options) : arguments_parse(arguments);
  g_autoptr(GPtrArray) warnings = options_all_values(options, "-W");
  for (guint i = 0; i < warnings->len; i++)
    follow_option(self, warnings->pdata[i]);
}

static void follow_pragmas(struct verdict *self, const source_place *place) {
  const struct pragma_mapping *mapping = pragmas_at(place);
  while (mapping && !tag_selects(mapping->name, self->tag))
    mapping = mapping->earlier;
  if (!mapping)
    return;
  self->is_on = mapping->level != SEVERITY_IGNORED;
  self->escapes_werror = true;
  raise_to(self, mapping->name, mapping->level);
}

static void follow_rule(struct verdict *self, const diagnostic *report) {
  severity level = report->rule->level;
  bool is_set = rule_settings_find(report->rule, &report->place, &level);
  self->is_on = level != SEVERITY_IGNORED;
  self->is_off_in_folder = is_set && !self->is_on;
  if (self->is_on && (is_set || self->level == SEVERITY_WARNING))
    self->level = self->own_level = level;
}

static bool warnings_are_ignored(void) {
  return diagnostics_configured_level(&(diagnostic){.level = SEVERITY_WARNING}) == SEVERITY_IGNORED;
}

void controls_apply(diagnostic *report) {
  // What decides is not in the IR, so even a finding that is off keeps the work from being reused.
  effects_note(EFFECT_DIAGNOSTIC);
  g_autofree char *tag = diagnostic_tag(report);
  struct verdict self = {
      .tag = tag, .level = report->level, .own_level = report->level, .is_on = true};
  if (report->rule)
    follow_rule(&self, report);
  follow_options(&self);
  follow_pragmas(&self, &report->place);
  // As in Clang, -w also hides a warning that an option or a pragma has made an error.
  bool is_warning =
      self.level >= SEVERITY_WARNING && MIN(self.level, self.own_level) < SEVERITY_ERROR;
  bool is_shown =
      self.is_on && !(is_warning && warnings_are_ignored()) && !nolint_covers(&report->place, tag);
  report->level = is_shown ? self.level : SEVERITY_IGNORED;
  report->level_is_final = self.escapes_werror;
}
