#include "driver/product.h"

#include "domains/mc/assembly.h"
#include "domains/object/phases.h"
#include "host/diagnostics.h"
#include "host/task.h"
#include "job/edit_records.h"
#include "job/options.h"
#include "job/steps.h"

#include <errno.h>
#include <unistd.h>

typedef enum product_kind {
  PRODUCT_UNWANTED,
  PRODUCT_OBJECT,
  PRODUCT_IMAGE,
  PRODUCT_ASSEMBLY,
} product_kind;

typedef struct product {
  object_subject object;
  assembly_subject assembly;
} product;

static void release_product(void *state) {
  product *self = state;
  object_subject_clear(&self->object);
  if (self->assembly.text)
    g_string_free(self->assembly.text, true);
}

static const task_local_type PRODUCT = {sizeof(product), release_product};

static product_kind made_by(const struct job *job) {
  if (job->kind == JOB_LINK || job->command.links)
    return PRODUCT_IMAGE;
  if (job_makes_assembly(job))
    return PRODUCT_ASSEMBLY;
  bool is_object = job->command.assembles || options_have(job->options, "-emit-obj") ||
                   g_strcmp0(options_value(job->options, "-filetype"), "obj") == 0;
  return is_object ? PRODUCT_OBJECT : PRODUCT_UNWANTED;
}

// The comments that keep a later command from editing the text again, or NULL.
static char *assembly_records(const struct job *job) {
  return job->is_final && job_makes_assembly(job)
             ? edit_records_of_all(edits_assembly, "\n# ", "\n")
             : NULL;
}

static product_kind wanted_of(const struct job *job) {
  if (!current_task || !job->has_product)
    return PRODUCT_UNWANTED;
  const struct output *output = job->outputs->pdata[0];
  // What another program wrote to a device cannot be read back.
  if (job->kind == JOB_COMMAND && output->mode == OUTPUT_STREAM)
    return PRODUCT_UNWANTED;
  product_kind kind = made_by(job);
  bool is_wanted = kind == PRODUCT_IMAGE
                       ? object_format_of_path(output->path) != NULL
                       : phase_group_active(kind == PRODUCT_OBJECT ? GROUP_OBJECT : GROUP_ASSEMBLY);
  g_autofree char *records = assembly_records(job);
  return is_wanted || records ? kind : PRODUCT_UNWANTED;
}

void product_prepare(struct job *job) {
  if (wanted_of(job) != PRODUCT_UNWANTED)
    output_spool(job->outputs->pdata[0]);
}

static bool replace_contents(const struct output *output, const void *data, size_t size) {
  unlink(output->staged_path);
  return g_file_set_contents_full(output->staged_path, data ?: "", (gssize)size,
                                  G_FILE_SET_CONTENTS_NONE, 0666, NULL) ||
         report_error("cannot write '%s': %s", output->path, g_strerror(errno));
}

static NevercStatus run_object_phases(const struct job *job, object_subject *subject) {
  if (made_by(job) == PRODUCT_IMAGE) {
    TRY(model_read(subject->bytes, &subject->file));
    subject->format = object_format_of_path(subject->path);
    return object_run_writing(subject);
  }
  TRY(object_run_reading(subject));
  if (!job->is_final)
    return object_run_intermediate(subject);
  subject->format = object_format_of_path(subject->path) ?: model_format(subject->file);
  TRY(object_run_passes(subject));
  return object_run_writing(subject);
}

static bool finish_object(const struct job *job, const struct output *output, GBytes *made) {
  object_subject *subject = &((product *)task_local(&PRODUCT))->object;
  *subject = (object_subject){.path = output->path, .bytes = g_bytes_ref(made)};
  NevercStatus status = run_object_phases(job, subject);
  if (status != OK)
    return status != NEVERC_STATUS_CANCELLED &&
           report_error("the object of '%s': %s", current_task->name, last_error()->Message);
  return subject->bytes == made || replace_contents(output, g_bytes_get_data(subject->bytes, NULL),
                                                    g_bytes_get_size(subject->bytes));
}

static bool finish_assembly(const struct job *job, const struct output *output, GBytes *made) {
  assembly_subject *subject = &((product *)task_local(&PRODUCT))->assembly;
  *subject = (assembly_subject){
      .path = output->path,
      .text = g_string_new_len(g_bytes_get_data(made, NULL), (gssize)g_bytes_get_size(made))};
  if (!assembly_run_printing(subject, made))
    return false;
  g_autofree char *records = assembly_records(job);
  g_string_append(subject->text, records ?: "");
  return (!subject->edited && !records) ||
         replace_contents(output, subject->text->str, subject->text->len);
}

bool product_finish(struct job *job) {
  product_kind kind = wanted_of(job);
  if (kind == PRODUCT_UNWANTED)
    return true;
  const struct output *output = job->outputs->pdata[0];
  char *contents = NULL;
  size_t size = 0;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(output->staged_path, &contents, &size, &error))
    return report_error("cannot read back '%s': %s", output->path, error->message);
  g_autoptr(GBytes) made = g_bytes_new_take(contents, size);
  bool finished = kind == PRODUCT_ASSEMBLY ? finish_assembly(job, output, made)
                                           : finish_object(job, output, made);
  return finished && !current_task->failed;
}

bool product_commit(struct job *job, bool (*commit)(struct job *job)) {
  product_kind kind = wanted_of(job);
  if (kind == PRODUCT_UNWANTED || kind == PRODUCT_IMAGE)
    return commit(job);
  product *self = task_local(&PRODUCT);
  phase_event event = kind == PRODUCT_OBJECT
                          ? object_event(&self->object, PHASE_OBJECT_COMMIT)
                          : assembly_event(&self->assembly, PHASE_ASSEMBLY_COMMIT);
  return phase_before(&event) && !current_task->failed && commit(job) && phase_after(&event);
}
