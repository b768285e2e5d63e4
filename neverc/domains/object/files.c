// Object files that a plugin reads or makes for itself. They last as long as their handles.
#include "domains/object/foreign.h"
#include "domains/object/names.h"
#include "domains/object/phases.h"
#include "domains/target/names.h"
#include "engine/host.h"
#include "host/results.h"
#include "host/scope.h"
#include "host/transaction.h"
#include "slots/object.h"

static NevercStatus free_files(void *state) {
  g_slist_free_full(*(GSList **)state, (GDestroyNotify)model_free);
  return OK;
}

static const scope_local_type OWN_FILES = {sizeof(GSList *), free_files};

static object_file *give_to_plugin(object_file *file) {
  GSList **files = scope_local(&OWN_FILES);
  *files = g_slist_prepend(*files, file);
  file->editable = true;
  return file;
}

NevercStatus object_new_for_target(object_file **file) {
  const target_tables *tables = NULL;
  GElf_Ehdr header;
  TRY(target_current(&tables));
  const foreign_format *foreign =
      foreign_format_named(engine_object_format(current_target_spec()->triple));
  if (foreign) {
    TRY(foreign_new(foreign, architecture_of(tables)->names[0], file));
  } else {
    TRY(object_header_for_triple(current_target_spec()->triple, &header));
    *file = model_new(&header);
  }
  (*file)->editable = true;
  return OK;
}

NevercStatus object_create(scope_ref, object_file_ref *file) {
  TRY(object_new_for_target(file));
  give_to_plugin(*file);
  return OK;
}

NevercStatus object_read(scope_ref, NevercBytes data, object_file_ref *file) {
  object_subject subject = {.bytes = g_bytes_new(data.Data, data.Size)};
  NevercStatus status = object_run_reading(&subject);
  if (status == OK)
    *file = give_to_plugin(g_steal_pointer(&subject.file));
  object_subject_clear(&subject);
  return status;
}

NevercStatus object_write(object_file_ref file, NevercBytes *data) {
  // Laying out adds tables, which a rollback would not take away.
  if (transaction_current())
    return fail(NEVERC_STATUS_INVALID_STATE, "an object cannot be written inside a transaction");
  g_autoptr(GBytes) bytes = NULL;
  TRY(model_write(file, &bytes));
  const void *start = g_bytes_get_data(bytes, &data->Size);
  data->Data = result_copy(start, data->Size);
  return OK;
}
