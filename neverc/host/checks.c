#include "host/checks.h"

// Far above real use, and low enough that no size computed from a count overflows.
#define MAX_ITEMS ((size_t)1 << 31)

NevercStatus check_in_callback(void) {
  if (current_scope)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE, "no plugin callback is running on this thread");
}

NevercStatus check_array(const void *items, size_t count, const char *argument) {
  if (count > MAX_ITEMS)
    return bad_argument(argument, "at most 2^31 items", "%zu", count);
  if (count && !items)
    return bad_argument(argument, "an array", "a null pointer with a count of %zu", count);
  return OK;
}

NevercStatus check_integer(NevercInteger value, bool optional, const char *argument) {
  if (!value.Count && !optional)
    return bad_argument(argument, "an integer", "no words");
  return check_array(value.Words, value.Count, argument);
}

NevercStatus check_variant(const NevercVariant *value, const char *argument) {
  switch (value->Kind) {
  case NEVERC_VARIANT_NONE:
  case NEVERC_VARIANT_BOOL:
  case NEVERC_VARIANT_REAL: return OK;
  case NEVERC_VARIANT_INTEGER: return check_integer(value->Integer, false, argument);
  case NEVERC_VARIANT_TEXT: return check_array(value->Text.Data, value->Text.Size, argument);
  case NEVERC_VARIANT_HANDLE: return check_any(value->Handle, argument);
  default: return bad_argument(argument, "a NevercVariantKind", "%u", value->Kind);
  }
}

bool is_all_zero(const void *data, size_t size) {
  const char *bytes = data;
  return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

NevercStatus copy_descriptor(void *copy, size_t size, const void *given, size_t least,
                             const char *argument) {
  TRY(check_not_null(given != NULL, argument));
  size_t given_size = *(const size_t *)given;
  if (given_size > size)
    return fail(NEVERC_STATUS_VERSION_MISMATCH,
                "argument '%s': StructSize is %zu, but this neverc knows %zu bytes; was the plugin "
                "built for a newer one?",
                argument, given_size, size);
  if (given_size < least || given_size % sizeof(size_t))
    return bad_argument(argument, "StructSize to be the descriptor's size", "%zu", given_size);
  memcpy(copy, given, given_size);
  return OK;
}
