// Firing the object phases, and the slots of their frames.
#include "domains/object/phases.h"

#include "host/pass_filter.h"
#include "host/results.h"
#include "host/scope.h"
#include "host/usage.h"
#include "slots/object.h"

const subject_type object_subject_type = {"an object file"};

static NevercHandle seal_file(const phase_event *event, bool output) {
  const object_subject *subject = event->subject;
  bool is_made_here = event->phase == PHASE_OBJECT_READ;
  bool is_result = is_made_here || event->phase == PHASE_OBJECT_PRE_WRITE ||
                   event->phase == PHASE_OBJECT_POST_LAYOUT;
  if (!subject->file || (output ? !is_result : is_made_here))
    return NEVERC_NO_HANDLE;
  return NEVERC_ANY(seal_object_file(subject->file));
}

phase_event object_event(object_subject *subject, phase_id phase) {
  return (phase_event){.phase = phase,
                       .type = &object_subject_type,
                       .subject = subject,
                       .label = subject->format,
                       .handle = seal_file,
                       .skip_callers = !subject->path && !scope_allows_reentry()};
}

void object_subject_clear(object_subject *subject) {
  g_clear_pointer(&subject->bytes, g_bytes_unref);
  g_clear_pointer(&subject->file, model_free);
}

static NevercStatus called(bool succeeded) {
  return succeeded ? OK : fail(NEVERC_STATUS_CANCELLED, "a plugin failed");
}

static NevercStatus probe(object_subject *subject) {
  phase_event event = object_event(subject, PHASE_OBJECT_PROBE);
  TRY(called(phase_before(&event) && phase_provide(&event)));
  if (!subject->format && !(subject->format = object_format_of_bytes(subject->bytes)))
    return fail(NEVERC_STATUS_FAILED,
                "it is not ELF, COFF, Mach-O or WebAssembly, nor in a format that a plugin reads");
  return called(phase_after(&event));
}

NevercStatus object_run_reading(object_subject *subject) {
  TRY(probe(subject));
  phase_event event = object_event(subject, PHASE_OBJECT_READ);
  TRY(called(phase_before(&event)));
  if (object_format_provided(PHASE_OBJECT_READ, subject->format)) {
    TRY(object_new_for_target(&subject->file));
    TRY(called(phase_provide(&event)));
    subject->file->editable = false;
  }
  if (object_format_is_built_in(subject->format) && !(subject->file && subject->file->edited)) {
    g_clear_pointer(&subject->file, model_free);
    TRY(model_read(subject->bytes, &subject->file));
  } else if (!event.provided) {
    return fail(NEVERC_STATUS_INVALID_STATE,
                "only a reentrant plugin can call its own reader of '%s'", subject->format);
  }
  return called(phase_after(&event));
}

static bool lay_out(phase_event *event) {
  model_lay_out(((object_subject *)event->subject)->file);
  return true;
}

NevercStatus object_run_passes(object_subject *subject) {
  phase_event event = object_event(subject, PHASE_OBJECT_PRE_WRITE);
  subject->file->editable = true;
  TRY(called(phase_run(&event, NULL)));
  subject->file->editable = false;
  event = object_event(subject, PHASE_OBJECT_POST_LAYOUT);
  return called(!phase_active(event.phase) || phase_run(&event, lay_out));
}

static void take_bytes(object_subject *subject, GBytes *bytes) {
  g_bytes_unref(subject->bytes);
  subject->bytes = bytes;
  subject->written = true;
}

static bool write_built_in(phase_event *event) {
  object_subject *subject = event->subject;
  GBytes *bytes = NULL;
  if (model_write(subject->file, &bytes) != OK)
    return false;
  take_bytes(subject, bytes);
  return true;
}

static NevercStatus verify(object_subject *subject) {
  phase_event event = object_event(subject, PHASE_OBJECT_FINAL_VERIFY);
  TRY(called(phase_before(&event)));
  g_autoptr(object_file) written = NULL;
  if (object_format_is_built_in(subject->format))
    TRY(model_read(subject->bytes, &written));
  return called(phase_after(&event));
}

NevercStatus object_run_writing(object_subject *subject) {
  phase_event event = object_event(subject, PHASE_OBJECT_WRITE);
  if (!phase_run(&event, write_built_in))
    return scope_halted() ? called(false) : NEVERC_STATUS_FAILED;
  if (!subject->written)
    return fail(NEVERC_STATUS_FAILED, "a plugin took over object.write, but gave no bytes");
  event = object_event(subject, PHASE_OBJECT_POST_WRITE);
  TRY(called(phase_run(&event, NULL)));
  return subject->bytes == subject->file->source ? OK : verify(subject);
}

NevercStatus object_run_intermediate(object_subject *subject) {
  subject->format = model_format(subject->file);
  TRY(object_run_passes(subject));
  if (!g_str_equal(subject->format, model_format(subject->file)))
    return fail(NEVERC_STATUS_FAILED, "the linker cannot read the format '%s'; compile with -c",
                subject->format);
  return object_run_writing(subject);
}

static bool run_pass(const subscription *self, phase_event *event) {
  const object_subject *subject = event->subject;
  if (!filter_wants_file(self->pass_filter, subject->path) && !filter_wants_task(self->pass_filter))
    return true;
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto run = (typeof(((NevercObjectPassDescriptor){}).Run))self->callback;
  return scope_close(&call,
                     run(self->user_data, seal_scope(&call), seal_object_file(subject->file)));
}

NevercStatus object_phase_register_pass(scope_ref, const NevercObjectPassDescriptor *pass) {
  return subscribe_with_pass_filter(PHASE_OBJECT_PRE_WRITE,
                                    (subscription){.role = ROLE_EDITOR,
                                                   .run = run_pass,
                                                   .callback = (void (*)(void))pass->Run,
                                                   .user_data = pass->UserData},
                                    pass->Only);
}

NevercStatus object_phase_get_file(scope_ref frame, object_file_ref *file) {
  object_subject *subject = NULL;
  TRY(frame_subject(frame, &object_subject_type, &subject));
  *file = subject->file;
  return *file ? OK : fail(NEVERC_STATUS_INVALID_STATE, "the object has not been read yet");
}

NevercStatus object_phase_get_path(scope_ref frame, NevercPath *path) {
  object_subject *subject = NULL;
  TRY(frame_subject(frame, &object_subject_type, &subject));
  *path = subject->path;
  return OK;
}

NevercStatus object_phase_get_bytes(scope_ref frame, NevercBytes *data) {
  object_subject *subject = NULL;
  TRY(frame_subject(frame, &object_subject_type, &subject));
  const void *bytes = g_bytes_get_data(subject->bytes, &data->Size);
  data->Data = result_copy(bytes, data->Size);
  return OK;
}

NevercStatus object_phase_set_bytes(scope_ref frame, NevercBytes data) {
  object_subject *subject = NULL;
  TRY(frame_subject(frame, &object_subject_type, &subject));
  TRY(require_phase(PHASES_WITH_SET_OBJECT_BYTES));
  if (subject->bytes)
    usage_compare_edit(g_bytes_get_data(subject->bytes, NULL), g_bytes_get_size(subject->bytes),
                       data.Data, data.Size);
  take_bytes(subject, g_bytes_new(data.Data, data.Size));
  return OK;
}

NevercStatus object_phase_get_format(scope_ref frame, NevercName *format) {
  object_subject *subject = NULL;
  TRY(frame_subject(frame, &object_subject_type, &subject));
  *format = subject->format;
  return OK;
}

NevercStatus object_phase_set_format(scope_ref frame, const char *format) {
  object_subject *subject = NULL;
  TRY(frame_subject(frame, &object_subject_type, &subject));
  TRY(require_phase(PHASES_WITH_SET_FILE_FORMAT));
  bool is_input = frame->event->phase == PHASE_OBJECT_PROBE;
  bool is_built_in = is_input ? object_format_is_built_in(format)
                              : g_str_equal(format, model_format(subject->file));
  if (!is_built_in &&
      !object_format_provided(is_input ? PHASE_OBJECT_READ : PHASE_OBJECT_WRITE, format))
    return fail(NEVERC_STATUS_NOT_FOUND, "no plugin %s the format '%s'",
                is_input ? "reads" : "writes", format);
  subject->format = g_intern_string(format);
  return OK;
}
