#include "host/handles.h"

static const handle_kind_info *kind_of(NevercHandle handle) {
  handle_kind kind = (handle_kind)handle.Seal;
  return kind < handle_kind_limit && handle_kind_infos[kind].name ? &handle_kind_infos[kind] : NULL;
}

static bool is_current(NevercHandle handle, const handle_kind_info *info) {
  return info && current_scope &&
         handle.Seal == handle_seal(handle.Object, (handle_kind)handle.Seal, info->lifetime);
}

static const char *const expiry[] = {
    [LIFETIME_SESSION] = "that is not valid",
    [LIFETIME_TASK] = "that has expired: it lasts only as long as its task",
    [LIFETIME_CALLBACK] = "that has expired: it lasts only as long as its callback",
    [LIFETIME_EDITION] = ("that has expired: it lasts only until its callback returns or lets the "
                          "compiler work"),
};

NevercStatus handle_reject(NevercHandle handle, handle_kind expected, const char *argument) {
  const char *wanted = expected ? handle_kind_infos[expected].description : "an object";
  const handle_kind_info *info = kind_of(handle);
  if (NEVERC_IS_NULL(handle))
    return fail_argument(NEVERC_STATUS_INVALID_ARGUMENT, argument, wanted, "the null handle");
  if (!info)
    return fail_argument(NEVERC_STATUS_STALE_HANDLE, argument, wanted,
                         "something that is no handle");
  if (!is_current(handle, info)) {
    const char *why =
        current_scope ? expiry[info->lifetime] : "used on a thread where no callback is running";
    g_autofree char *found = g_strjoin(" ", info->description, why, NULL);
    return fail_argument(NEVERC_STATUS_STALE_HANDLE, argument, wanted, found);
  }
  if (handle_is_erased(handle, info->lifetime)) {
    g_autofree char *found = g_strconcat(info->description, " that has been erased", NULL);
    return fail_argument(NEVERC_STATUS_ERASED_HANDLE, argument, wanted, found);
  }
  return fail_argument(NEVERC_STATUS_WRONG_KIND, argument, wanted, info->description);
}

NevercStatus check_any(NevercHandle handle, const char *argument) {
  const handle_kind_info *info = kind_of(handle);
  if (is_current(handle, info) && !handle_is_erased(handle, info->lifetime))
    return OK;
  return handle_reject(handle, 0, argument);
}

NevercHandle seal_any(any_ref ref) {
  if (!ref.kind)
    return (NevercHandle){};
  return handle_make(ref.object, ref.kind, handle_kind_infos[ref.kind].lifetime);
}

NevercStatus handle_locate(any_ref ref, const char *argument, source_place *place) {
  *place = (source_place){};
  if (!ref.kind)
    return OK;
  const handle_kind_info *info = &handle_kind_infos[ref.kind];
  if (!info->locate)
    return fail_argument(NEVERC_STATUS_WRONG_KIND, argument, "an object with a place in the source",
                         info->description);
  info->locate(ref.object, place);
  return OK;
}
