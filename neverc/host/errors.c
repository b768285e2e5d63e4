#include "host/errors.h"

#include "engine/host.h"

#include <glib.h>
#include <inttypes.h>

typedef struct error_state {
  NevercErrorRecord record;
  char *argument, *expected, *found, *message;
} error_state;

static void free_strings(error_state *state) {
  g_free(state->argument);
  g_free(state->expected);
  g_free(state->found);
  g_free(state->message);
}

static _Thread_local error_state last;
static GPrivate thread_cleanup = G_PRIVATE_INIT((GDestroyNotify)free_strings);

// The new strings are made before the old ones go, since they may quote them.
static NevercStatus record_error(NevercStatus status, const char *slot, error_state next) {
  next.record =
      (NevercErrorRecord){status, slot, next.argument, next.expected, next.found, next.message};
  free_strings(&last);
  last = next;
  g_private_set(&thread_cleanup, &last);
  return status;
}

NevercStatus fail(NevercStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return record_error(status, NULL, (error_state){.message = message});
}

NevercStatus fail_argument(NevercStatus status, const char *argument, const char *expected,
                           const char *found) {
  char *message = g_strdup_printf("argument '%s': expected %s, got %s", argument, expected, found);
  error_state next = {{}, g_strdup(argument), g_strdup(expected), g_strdup(found), message};
  return record_error(status, NULL, next);
}

NevercStatus bad_argument(const char *argument, const char *expected, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *found = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail_argument(NEVERC_STATUS_INVALID_ARGUMENT, argument, expected, found);
}

NevercStatus check_index(const char *argument, uint64_t index, uint64_t count) {
  if (index < count)
    return OK;
  g_autofree char *expected = g_strdup_printf("a number below %" PRIu64, count);
  return bad_argument(argument, expected, "%" PRIu64, index);
}

const char *closest_name(const char *name, const char *const *candidates, size_t count) {
  const char *best = NULL;
  unsigned limit = CLAMP((unsigned)strlen(name) / 3, 1, 4);
  for (size_t i = 0; i < count; i++) {
    unsigned distance = engine_edit_distance(name, candidates[i], limit);
    if (distance < limit || (distance == limit && !best)) {
      best = candidates[i];
      limit = MAX(distance, 1);
    }
  }
  return best;
}

NevercStatus unknown_name(const char *what, const char *name, const char *const *candidates,
                          size_t count) {
  const char *best = closest_name(name, candidates, count);
  if (best)
    return fail(NEVERC_STATUS_NOT_FOUND, "unknown %s '%s'; did you mean '%s'?", what, name, best);
  return fail(NEVERC_STATUS_NOT_FOUND, "unknown %s '%s'", what, name);
}

NevercStatus slot_failed(const char *slot, NevercStatus status) {
  // What a plugin passes to Fail is its own message, not the slot's.
  if (strcmp(slot, "CORE.Fail") == 0 && !last.argument)
    return status;
  bool recorded = last.record.Status == status && last.message;
  char *message = g_strdup_printf("%s: %s", slot, recorded ? last.message : "the call failed");
  error_state next = {
      {}, g_strdup(last.argument), g_strdup(last.expected), g_strdup(last.found), message};
  return record_error(status, slot, next);
}

const NevercErrorRecord *last_error(void) {
  return &last.record;
}

void clear_last_error(void) {
  last.record = (NevercErrorRecord){};
}
