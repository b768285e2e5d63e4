// Other formats. A reader or a writer is a provider whose filter is its format's name.
#include "domains/object/foreign.h"
#include "domains/object/phases.h"
#include "host/scope.h"
#include "slots/object.h"

#include <string.h>

static bool run_reader(const subscription *self, phase_event *event) {
  const object_subject *subject = event->subject;
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto read = (typeof(((NevercObjectReaderDescriptor){}).Read))self->callback;
  NevercBytes data = {};
  data.Data = g_bytes_get_data(subject->bytes, &data.Size);
  return scope_close(
      &call, read(self->user_data, seal_scope(&call), data, seal_object_file(subject->file)));
}

static bool run_writer(const subscription *self, phase_event *event) {
  const object_subject *subject = event->subject;
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto write = (typeof(((NevercObjectWriterDescriptor){}).Write))self->callback;
  NevercBytes data = {};
  NevercStatus status =
      write(self->user_data, seal_scope(&call), seal_object_file(subject->file), &data);
  status = status ?: check_array(data.Data, data.Size, "data");
  return scope_close(&call, status ?: object_phase_set_bytes(&call, data));
}

// `mark` is the magic number or the suffix.
static NevercStatus add_format(phase_id phase, const char *format, subscription model,
                               const void *mark, size_t mark_size) {
  if (!*format)
    return bad_argument("format", "a name", "an empty string");
  g_autoptr(GBytes) kept = mark_size ? g_bytes_new(mark, mark_size) : NULL;
  model.role = ROLE_PROVIDER;
  model.data = kept;
  TRY(subscribe(phase, model, (NevercStringList){&format, 1}));
  kept = NULL;
  return OK;
}

NevercStatus object_format_register_reader(scope_ref, const NevercObjectReaderDescriptor *reader) {
  subscription model = {
      .run = run_reader, .callback = (void (*)(void))reader->Read, .user_data = reader->UserData};
  return add_format(PHASE_OBJECT_READ, reader->Format, model, reader->Magic.Data,
                    reader->Magic.Size);
}

NevercStatus object_format_register_writer(scope_ref, const NevercObjectWriterDescriptor *writer) {
  subscription model = {
      .run = run_writer, .callback = (void (*)(void))writer->Write, .user_data = writer->UserData};
  return add_format(PHASE_OBJECT_WRITE, writer->Format, model, writer->Suffix,
                    strlen(writer->Suffix ?: ""));
}

bool object_format_provided(phase_id phase, const char *format) {
  EACH_SUBSCRIPTION (each, phase)
    if (each->role == ROLE_PROVIDER && subscription_wants(each, format))
      return true;
  return false;
}

bool object_format_is_built_in(const char *format) {
  return g_str_equal(format, FORMAT_ELF) || foreign_format_named(format);
}

// The format whose mark the text has: a reader's at its start, a writer's at its end.
static const char *find_marked(phase_id phase, const char *text, size_t size) {
  EACH_SUBSCRIPTION (each, phase) {
    if (!each->data)
      continue;
    size_t length = 0;
    const void *mark = g_bytes_get_data(each->data, &length);
    if (length <= size &&
        memcmp(phase == PHASE_OBJECT_READ ? text : text + size - length, mark, length) == 0)
      return g_intern_string(each->only[0]);
  }
  return NULL;
}

const char *object_format_of_bytes(GBytes *bytes) {
  size_t size = 0;
  const char *start = g_bytes_get_data(bytes, &size);
  bool is_elf = size >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
  const foreign_format *foreign = foreign_format_of(bytes);
  const char *built_in = is_elf ? FORMAT_ELF : foreign ? foreign->name : NULL;
  return find_marked(PHASE_OBJECT_READ, start, size) ?: built_in;
}

const char *object_format_of_path(const char *path) {
  return find_marked(PHASE_OBJECT_WRITE, path, strlen(path));
}
