#include "domains/source/opened_files.h"

#include "domains/source/unit.h"
#include "domains/source/virtual_files.h"
#include "host/usage.h"
#include "slots/source.h"

typedef struct source_file {
  const pp_file *file;
  bool is_system;
  // Read when someone asks.
  GString *text;
  bool is_replaced;
} source_file;

static const unit_subject file_subject = {{"a source file"}, KIND_SOURCE_FILE};

static void source_file_clear(source_file *self) {
  text_free(self->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_file, source_file_clear)

static phase_event file_event(phase_id phase, source_file *self) {
  const char *path = engine_file_path(self->file);
  const char *slash = strrchr(path, '/');
  return unit_event(phase, &file_subject, self, slash ? slash + 1 : path);
}

static bool is_first_opening(const pp_file *file) {
  static const task_local_type opened = UNIT_TABLE;
  return g_hash_table_add(unit_table(&opened, NULL), (void *)engine_file_identity(file));
}

static bool load(source_file *self) {
  if (!self->text)
    self->text = engine_read_file(self->file);
  return self->text;
}

// The compiler reports a file that cannot be read.
static bool read_builtin(phase_event *event) {
  if (phase_wants(event->phase, event->label))
    load(event->subject);
  return true;
}

void io_on_open(const pp_file *file, bool is_system, raw_location include) {
  if (virtual_file_is_placeholder(file) || !is_first_opening(file))
    return;
  g_auto(source_file) self = {.file = file, .is_system = is_system};
  phase_event open = file_event(PHASE_SOURCE_OPEN, &self);
  phase_event after_open = file_event(PHASE_SOURCE_AFTER_OPEN, &self);
  bool ok = virtual_file_compute(file, &open);
  // A computed header is empty while its provider runs. Forget what the provider read or set there,
  // since its result is the text.
  text_free(g_steal_pointer(&self.text));
  self.is_replaced = false;
  if (!engine_main_file() && !current_unit()->is_preprocessed && load(&self))
    unit_leave_out_applied(self.text->str);
  if (!ok || !unit_run_phase(open, read_builtin) || !unit_run_phase(after_open, NULL))
    unit_stop_at(include, engine_file_path(file));
  else if (self.is_replaced)
    engine_override_file(file, self.text);
}

bool opened_files_compute(const pp_file *file) {
  g_auto(source_file) self = {.file = file};
  phase_event open = file_event(PHASE_SOURCE_OPEN, &self);
  return virtual_file_compute(file, &open);
}

static void notify(phase_id phase, const pp_file *file, bool is_system,
                   bool (*fire)(phase_event *event)) {
  if (!phase_active(phase) || !file || virtual_file_is_placeholder(file))
    return;
  g_auto(source_file) self = {.file = file, .is_system = is_system};
  phase_event event = file_event(phase, &self);
  fire(&event);
}

static bool fire_before_and_after(phase_event *event) {
  return unit_notify(*event);
}

void io_on_enter(const pp_file *file, bool is_system) {
  notify(PHASE_SOURCE_ENTER_FILE, file, is_system, fire_before_and_after);
}

void io_on_exit(const pp_file *file, bool is_system) {
  notify(PHASE_SOURCE_EXIT_FILE, file, is_system, fire_before_and_after);
}

void opened_files_notify_main(phase_id phase, bool (*fire)(phase_event *event)) {
  notify(phase, engine_main_file(), false, fire);
}

NevercStatus io_get_source_file(scope_ref frame, source_file_ref *self) {
  return frame_subject(frame, &file_subject.type, self);
}

NevercStatus io_get_file_path(source_file_ref self, NevercPath *path) {
  *path = engine_file_path(self->file);
  return OK;
}

NevercStatus io_is_system_file(source_file_ref self, bool *is_system) {
  *is_system = self->is_system;
  return OK;
}

NevercStatus io_is_virtual_file(source_file_ref self, bool *is_virtual) {
  *is_virtual = file_is_virtual(self->file);
  return OK;
}

NevercStatus io_get_file_data(source_file_ref self, NevercBytes *data) {
  if (!load(self))
    return fail(NEVERC_STATUS_FAILED, "cannot read '%s'", engine_file_path(self->file));
  *data = bytes_as_result(self->text);
  return OK;
}

NevercStatus io_get_file_text(source_file_ref self, NevercText *text) {
  NevercBytes data = {};
  TRY(io_get_file_data(self, &data));
  *text = source_without_bom((NevercText){(const char *)data.Data, data.Size});
  return OK;
}

NevercStatus io_replace_file_text(source_file_ref self, NevercText text) {
  if (self->text)
    usage_compare_edit(self->text->str, self->text->len, text.Data, text.Size);
  text_free(self->text);
  self->text = text_copy(text);
  self->is_replaced = true;
  return OK;
}
