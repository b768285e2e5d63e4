// CORE: interfaces, errors, handles and memory.
#include "host/interfaces.h"
#include "host/session.h"
#include "slots/core.h"

// Far above any result that a callback returns.
#define MAX_ALLOCATION ((size_t)1 << 31)

NevercStatus core_query_interface(const char *name, uint32_t version, size_t size,
                                  const void **table) {
  const NevercTableHeader *found = NULL;
  TRY(interface_find(current_scope ? current_scope->plugin : NULL, name, version, size, &found));
  *table = found;
  return OK;
}

NevercStatus core_has_interface(scope_ref scope, const char *name, uint32_t version, bool *found) {
  const NevercTableHeader *table = NULL;
  NevercStatus status = interface_find(scope->plugin, name, version, 0, &table);
  *found = status == OK;
  return status == NEVERC_STATUS_INVALID_STATE ? status : OK;
}

NevercStatus core_publish_interface(scope_ref context, const char *name, const void *table) {
  if (context->hook != HOOK_PROCESS_BEGIN)
    TRY(scope_require_registration());
  return interface_publish(context->plugin, name, table);
}

NevercStatus core_get_last_error(NevercErrorRecord *error) {
  *error = *last_error();
  return OK;
}

NevercStatus core_fail(NevercStatus status, const char *message) {
  if (status == OK)
    return bad_argument("status", "a failure", "NEVERC_STATUS_OK");
  return fail(status, "%s", message);
}

NevercStatus core_check_handle([[maybe_unused]] any_ref handle) {
  return OK;
}

NevercStatus core_get_handle_kind(any_ref handle, NevercName *kind) {
  *kind = handle_kind_infos[handle.kind].name;
  return OK;
}

NevercStatus core_allocate(size_t size, void **memory) {
  TRY(check_index("size", size, MAX_ALLOCATION));
  *memory = result_alloc(size);
  return OK;
}

NevercStatus core_mark_results(size_t *mark) {
  *mark = results_mark();
  return OK;
}

NevercStatus core_release_results(size_t mark) {
  if (mark > results_mark() || (current_scope && mark < current_scope->results_mark))
    return bad_argument("mark", "a mark made in this callback and not yet released", "%zu", mark);
  results_release(mark);
  return OK;
}

NevercStatus core_check_cancelled([[maybe_unused]] scope_ref scope) {
  return session_cancelled() ? fail(NEVERC_STATUS_CANCELLED, "the compilation is cancelled") : OK;
}

NevercStatus core_depend_on([[maybe_unused]] scope_ref scope, NevercPath path) {
  if (!*path || strpbrk(path, "\r\n"))
    return bad_argument("path", "a path that a depfile can hold", "'%s'", path);
  return session_declare_dependency(path);
}
