// The last-error record. A slot's C function returns through these; its thunk adds the slot's name.
#pragma once

#include "neverc/core/core.h"

#define OK NEVERC_STATUS_OK
#define TRY NEVERC_TRY
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

PRINTF(2) NevercStatus fail(NevercStatus status, const char *format, ...);

// "argument 'right': expected i32, got i64". The format describes what came.
PRINTF(3)
NevercStatus bad_argument(const char *argument, const char *expected, const char *format, ...);
NevercStatus fail_argument(NevercStatus status, const char *argument, const char *expected,
                           const char *found);

// Fails unless `index < count`.
NevercStatus check_index(const char *argument, uint64_t index, uint64_t count);

// The candidate that `name` is most likely a misspelling of, or null.
const char *closest_name(const char *name, const char *const *candidates, size_t count);
// NOT_FOUND: "unknown opcode 'ad'; did you mean 'add'?"
NevercStatus unknown_name(const char *what, const char *name, const char *const *candidates,
                          size_t count);

NevercStatus slot_failed(const char *slot, NevercStatus status);
const NevercErrorRecord *last_error(void);
void clear_last_error(void);
