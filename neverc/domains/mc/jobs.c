#include "domains/mc/jobs.h"

#include "engine/assembly.h"
#include "engine/emission.h"
#include "host/diagnostics.h"
#include "host/phases.h"
#include "host/plugin.h"
#include "host/task.h"
#include "job/options.h"

bool job_makes_assembly(const struct job *job) {
  if (job->kind == JOB_ASSEMBLE)
    return g_str_equal(options_value(job->options, "-filetype") ?: "asm", "asm");
  return options_have(job->options, "-S");
}

static bool has_outside_assembler(const struct job *job) {
  return options_have(job->options, "-fno-integrated-as");
}

bool job_text_is_assembled_later(void) {
  const struct job *job = job_current();
  return job && !job->is_final && !has_outside_assembler(job);
}

static bool reads_compiled_code(const struct job *job) {
  for (size_t i = 0; i < job->producers->len; i++)
    if (job_makes_assembly(job->producers->pdata[i]))
      return true;
  return false;
}

bool job_input_was_compiled_here(void) {
  return job_current() && reads_compiled_code(job_current());
}

// The steps of the assembler, as bits.
enum {
  NEEDS_PARSER = 1 << STEP_PARSE_ASSEMBLY,
  NEEDS_STREAM = 1 << STEP_EMIT,
  NEEDS_ENCODER = 1 << STEP_ENCODE,
};

bool emission_may_grow(void) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->role != ROLE_OBSERVER && phase_is_in(phase, GROUP_MC))
        return true;
  return false;
}

static void warn_of_step(phase_step step, const char *reason, GHashTable *told) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase) {
      if (phase_infos[phase].step != step || each->role == ROLE_OBSERVER ||
          !g_hash_table_add(told, each->plugin))
        continue;
      g_autofree char *message =
          g_strdup_printf("edits at %s cannot be applied %s", phase_infos[phase].name, reason);
      report_diagnostic(SEVERITY_WARNING, each->plugin, 0, message, NULL, NULL);
    }
}

// Each plugin is told once, of the earliest of the missing steps at which it edits.
static void warn(unsigned missing, const char *reason) {
  g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
  for (phase_step step = 0; missing >> step; step++)
    if (missing & (1U << step))
      warn_of_step(step, reason, told);
}

static void refuse_outside_lto(const struct job *job) {
  bool optimizes = false;
  for (char **argument = job->command.arguments; *argument; argument++)
    optimizes |= g_str_has_prefix(*argument, "-plugin-opt=");
  for (size_t i = 0; optimizes && i < plugin_count(); i++)
    if (plugin_edits_in_lto(plugin_at(i)))
      report_error("under -flto plugin '%s' edits inside the link, which needs the built-in "
                   "linker, not '%s'",
                   plugin_at(i)->descriptor.Id, job->command.arguments[0]);
}

void job_warn_of_skipped_edits(const struct job *job) {
  if (job->kind == JOB_COMMAND && job->command.links)
    refuse_outside_lto(job);
  if (job->kind == JOB_COMMAND && job->command.assembles)
    warn(reads_compiled_code(job) ? NEEDS_ENCODER : NEEDS_PARSER | NEEDS_STREAM | NEEDS_ENCODER,
         "by an outside assembler (-fno-integrated-as)");
  if (job_makes_assembly(job) && job->is_final)
    warn(NEEDS_ENCODER, "under -S, which encodes nothing");
}

void assembly_note_unparsed(void) {
  static const task_local_type WARNED = {sizeof(bool), NULL};
  if (!current_task || !job_current() || !has_outside_assembler(job_current()))
    return;
  bool *warned = task_local(&WARNED);
  if (*warned)
    return;
  *warned = true;
  warn(NEEDS_PARSER | NEEDS_STREAM,
       "to inline assembly that is left to an outside assembler (-fno-integrated-as)");
}
