// The plain types that every table uses.
//
// Every slot has the same shape. It takes its inputs, then pointers to its results, and returns a
// status. On failure it leaves the results alone and fills the record that GetLastError returns.
// Call slots from inside a callback, on the thread that the host called it on.
//
// Strings are NUL-terminated, and UTF-8 wherever the user's input is. The host copies what it
// keeps of an input. Strings and lists that a slot returns last until the callback returns.
//
// A descriptor is a record that starts with StructSize. Set that to the record's size and zero the
// fields that you do not use. Each of its callbacks receives its UserData first.
#ifndef NEVERC_BASE_H
#define NEVERC_BASE_H

#include "neverc/annotations.h"

/// The ABI that these headers describe. A host loads plugins built for its own or an older one.
enum { NEVERC_ABI_VERSION = 1 };

/// The outcome of a slot or a callback.
NEVERC_ENUM(NevercStatus){
    NEVERC_STATUS_OK = 0,
    /// An argument is null, out of range or of the wrong type.
    NEVERC_STATUS_INVALID_ARGUMENT = 1,
    /// A handle has outlived its scope, belongs to another thread, or is no handle at all.
    NEVERC_STATUS_STALE_HANDLE = 2,
    /// A handle's object has been erased.
    NEVERC_STATUS_ERASED_HANDLE = 3,
    /// A handle is valid, but of another kind.
    NEVERC_STATUS_WRONG_KIND = 4,
    /// The call is not allowed in this phase, role or state.
    NEVERC_STATUS_INVALID_STATE = 5,
    /// Nothing has that name.
    NEVERC_STATUS_NOT_FOUND = 6,
    /// The host or the interface is older than the caller needs.
    NEVERC_STATUS_VERSION_MISMATCH = 7,
    /// Someone else has taken the name or the role.
    NEVERC_STATUS_CONFLICT = 8,
    /// An edit would leave an invalid program, and was undone.
    NEVERC_STATUS_VERIFICATION_FAILED = 9,
    /// The user interrupted the compiler, or a plugin reported a fatal error.
    NEVERC_STATUS_CANCELLED = 10,
    /// A Python callback raised an exception.
    NEVERC_STATUS_PLUGIN_EXCEPTION = 11,
    /// The work was tried and failed.
    NEVERC_STATUS_FAILED = 12,
};

/// Returns from the calling function unless `call` succeeds.
#define NEVERC_TRY(call)                                                                           \
  do {                                                                                             \
    NevercStatus neverc_status_ = (call);                                                          \
    if (neverc_status_ != NEVERC_STATUS_OK)                                                        \
      return neverc_status_;                                                                       \
  } while (0)

/// A handle of any kind. NEVERC_ANY makes one from a typed handle. Within one process, the low 16
/// bits of a seal are the same for handles of the same kind.
typedef struct NevercHandle {
  uintptr_t Object;
  uint64_t Seal;
} NevercHandle;

static inline NevercHandle neverc_any_handle(uintptr_t object, uint64_t seal) {
  NevercHandle handle = {object, seal};
  return handle;
}

#define NEVERC_ANY(handle) neverc_any_handle((handle).Object, (handle).Seal)
#define NEVERC_NO_HANDLE neverc_any_handle(0, 0)
#define NEVERC_IS_NULL(handle) ((handle).Seal == 0)
/// Whether two handles of one type refer to the same object.
#define NEVERC_SAME(left, right) ((left).Object == (right).Object)

/// A string that lives as long as the process, such as a kind or an opcode.
typedef const char *NevercName;

/// The name of a phase. "neverc/phases.h" has a constant for each.
typedef const char *NevercPhase;

/// A file's path. Python also takes path objects.
typedef const char *NevercPath;

/// Binary data: `bytes` in Python.
typedef struct NevercBytes {
  const uint8_t *Data;
  size_t Size;
} NevercBytes;

/// Text that need not end in NUL and may contain it: `str` in Python.
typedef struct NevercText {
  const char *Data;
  size_t Size;
} NevercText;

/// An integer of any size in two's complement, lowest word first. No words means no value.
typedef struct NevercInteger {
  const uint64_t *Words;
  size_t Count;
} NevercInteger;

/// Which field of a variant holds its value.
NEVERC_ENUM(NevercVariantKind){
    NEVERC_VARIANT_NONE = 0, NEVERC_VARIANT_BOOL = 1, NEVERC_VARIANT_INTEGER = 2,
    NEVERC_VARIANT_REAL = 3, NEVERC_VARIANT_TEXT = 4, NEVERC_VARIANT_HANDLE = 5,
};

/// A value whose type is known only at run time. Python sees the plain value.
typedef struct NevercVariant {
  NevercVariantKind Kind;
  bool Bool;
  NevercInteger Integer;
  double Real;
  NevercText Text;
  NevercHandle Handle;
} NevercVariant;

NEVERC_LIST(NevercStringList, const char *);
NEVERC_LIST(NevercNameList, NevercName);
NEVERC_LIST(NevercHandleList, NevercHandle);
NEVERC_LIST(NevercVariantList, NevercVariant);

/// The start of every interface table, the host's or a plugin's.
typedef struct NevercTableHeader {
  /// The size of the whole table in bytes.
  uint32_t Size;
  uint32_t Version;
} NevercTableHeader;

/// One call from the host into a plugin. It gives options, state, diagnostics and cancellation.
NEVERC_HANDLE(NevercScope, CallScope, CALLBACK);
/// The scope of a lifecycle hook.
NEVERC_SUBHANDLE(NevercContext, Context, NevercScope);
/// The scope of a callback at a phase. It gives the phase's objects.
NEVERC_SUBHANDLE(NevercFrame, Frame, NevercScope);

#endif
