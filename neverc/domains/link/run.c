#include "domains/link/run.h"

#include "domains/link/image.h"
#include "domains/link/inputs.h"
#include "domains/link/requests.h"
#include "domains/link/results.h"
#include "domains/link/watch.h"
#include "engine/options.h"
#include "host/diagnostics.h"
#include "job/command.h"
#include "job/file_identity.h"
#include "slots/link.h"

#include <string.h>
#include <unistd.h>

bool link_is_wanted(const struct job *job) {
  return job->engine.task && job_links(job) && job->has_product &&
         (phase_group_active(GROUP_LINK) || link_subscribed_facts());
}

static bool fire(link_state *link, phase_id phase, bool (*work)(phase_event *)) {
  phase_event event = link_event(link, phase);
  return phase_run(&event, work) && !current_task->failed;
}

static bool probe_inputs(link_state *link) {
  // Providers may add inputs, which are not probed.
  g_autoptr(GArray) line = g_array_copy(link->line);
  bool succeeded = true;
  for (size_t i = 0; succeeded && i < line->len; i++) {
    const link_argument *argument = &g_array_index(line, link_argument, i);
    link->probed = argument->input;
    if (!argument->option || !link->probed || !link->probed->path || !link->probed->is_listed)
      continue;
    const char *suffix = strrchr(link->probed->path, '.');
    phase_event event = link_event(link, PHASE_LINK_INPUT_PROBE);
    event.label = suffix && !strchr(suffix, '/') ? suffix : "";
    succeeded = phase_run(&event, NULL);
  }
  link->probed = NULL;
  return succeeded && !current_task->failed;
}

// Another program can read only real files, as can LLD outside ELF.
static bool write_substitutes(const link_state *link, GPtrArray *words) {
  for (size_t i = 0; i < words->len; i++) {
    const link_input *input = g_hash_table_lookup(link->substituted, words->pdata[i]);
    if (!input || input->name != words->pdata[i])
      continue;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(input->substitute, &size);
    g_autoptr(GError) error = NULL;
    words->pdata[i] = (char *)link_scratch_path();
    if (!g_file_set_contents_full(words->pdata[i], bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                  0600, &error))
      return report_error("cannot write '%s' for the linker: %s", input->name, error->message);
  }
  return true;
}

static bool run_linker(link_state *link) {
  const struct engine_job *job = &link->job->engine;
  if (link->job->kind == JOB_LINK && linker_flavor_of(job) == LINKER_ELF)
    return link_run_lld(link);
  g_autoptr(GPtrArray) words = link_command_line(link);
  if (!write_substitutes(link, words))
    return false;
  if (link->job->kind == JOB_LINK) {
    link->holds_lld = engine_link_watched(job, (const char *const *)words->pdata, NULL);
    return link->holds_lld || linker_report_failure(job);
  }
  struct planned_command command = link->job->command;
  g_ptr_array_insert(words, 0, command.arguments[0]);
  command.arguments = (char **)words->pdata;
  return command_run(&command, job->console);
}

// These phases deliver `before` ahead of the linker, and `after` once it has finished.
static bool surrounds_linker(phase_id phase) {
  return phase_is_in(phase, GROUP_LINK_STAGE) || phase == PHASE_LINK_EMIT_IMAGE;
}

static bool run_stages(phase_event *outer) {
  link_state *link = outer->subject;
  EACH_PHASE (phase) {
    if (!surrounds_linker(phase))
      continue;
    phase_event event = link_event(link, phase);
    if (!phase_before(&event) || !phase_edit(&event) || current_task->failed)
      return false;
  }
  if (link_apply_requests(link) != OK)
    return report_error("cannot add to the link: %s", last_error()->Message);
  link->progress = LINK_STARTED;
  link_forget_image(link);
  if (!run_linker(link))
    return false;
  link_note_linked(link);
  EACH_PHASE (phase) {
    if (!surrounds_linker(phase))
      continue;
    phase_event event = link_event(link, phase);
    if (current_task->failed || !phase_after(&event))
      return false;
  }
  return !current_task->failed;
}

// For the phases at which a plugin can stand in for the linker.
static bool fire_around_linker(link_state *link, phase_id phase, bool (*work)(phase_event *)) {
  bool succeeded = fire(link, phase, work);
  bool was_skipped = link->progress == LINK_PLANNING;
  link->progress = MAX(link->progress, LINK_STARTED);
  if (was_skipped || phase_has(phase, ROLE_INTERCEPTOR)) {
    link_forget_image(link);
    link->image_is_from_plugin = true;
  }
  if (succeeded && was_skipped && !link_has_image(link))
    return report_error("a plugin took over %s for '%s', but wrote no image",
                        phase_infos[phase].name, link_product(link)->path);
  return succeeded;
}

static bool link_inputs(phase_event *event) {
  link_state *link = event->subject;
  return (!phase_active(PHASE_LINK_INPUT_PROBE) || probe_inputs(link)) &&
         fire(link, PHASE_LINK_READ_INPUTS, NULL) &&
         (link_is_relocatable(link) ? fire_around_linker(link, PHASE_LINK_OBJECT_MERGE, run_stages)
                                    : run_stages(event));
}

bool link_run(struct job *job) {
  link_state *link = link_of_job(job);
  struct output *product = link_product(link);
  const struct link_option *incomplete = linker_find(link->options, OPTION_INCOMPLETE);
  if (incomplete)
    return report_error("the linker option '%s' lacks its value", incomplete->words[0]);
  if (job->kind == JOB_LINK)
    output_spool(product);
  else if (product->mode == OUTPUT_IN_PLACE &&
           (phase_active(PHASE_LINK_FULL) || phase_active(PHASE_LINK_OBJECT_MERGE)) &&
           !g_strv_contains((void *)job->command.inputs, product->path))
    unlink(product->path); // An older file must not pass for this link's image.
  // LLD succeeds without an image under options such as --version.
  return fire_around_linker(link, PHASE_LINK_FULL, link_inputs) &&
         (!link_has_image(link) || link_finish_image(link));
}

GPtrArray *link_native_inputs(struct job *job) {
  link_state *link = link_is_wanted(job) ? link_of_job(job) : NULL;
  if (!link || !(link->facts & FACTS_LOADS))
    return NULL;
  GPtrArray *names = link_new_array(link);
  for (size_t i = 0; i < link->loaded->len; i++) {
    link_input *input = link->loaded->pdata[i];
    const char *kind = link_input_kind(input);
    if (g_str_equal(kind, "object") || g_str_equal(kind, "shared"))
      g_ptr_array_add(names, (char *)input->name);
  }
  return names;
}

NevercStatus link_phase_get_side_outputs(link_ref link, link_side_output_list *outputs) {
  for (size_t i = 1; i < link->job->outputs->len; i++) {
    const struct output *output = link->job->outputs->pdata[i];
    if (output->mode != OUTPUT_STREAM && g_file_test(output->staged_path, G_FILE_TEST_EXISTS))
      list_add(outputs, (NevercLinkSideOutput){output->path, output->staged_path});
  }
  return OK;
}

static bool verify_side_outputs(phase_event *event) {
  const struct job *job = ((link_state *)event->subject)->job;
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < job->outputs->len; i++) {
    const struct output *output = job->outputs->pdata[i];
    if (output->mode != OUTPUT_STREAM && !g_hash_table_add(paths, file_entry(output->path)))
      return report_error("two outputs of the link are named '%s'", output->path);
    if (!output_check_writable(output, job->engine.console))
      return false;
  }
  return true;
}

bool link_commit(struct job *job, bool (*commit)(struct job *job)) {
  link_state *link = link_of_job(job);
  link->progress = MAX(link->progress, LINK_STARTED);
  link_forget_image(link); // It may have been converted to another format.
  // What goes to a stream cannot be read back after the commit.
  if (link_product(link)->mode == OUTPUT_STREAM)
    link_image_bytes(link, &(GBytes *){NULL});
  phase_event event = link_event(link, PHASE_LINK_COMMIT);
  return fire(link, PHASE_LINK_SIDE_OUTPUTS_VERIFY, verify_side_outputs) && phase_before(&event) &&
         commit(job) && phase_after(&event) && fire(link, PHASE_LINK_AFTER_COMMIT, NULL);
}
