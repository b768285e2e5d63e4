// A handle is a pointer and a seal: a keyed hash of the pointer and its kind, with the kind in the
// low bits. Nothing is dereferenced before the hash matches. "slots/<domain>.h" has typed wrappers.
#pragma once

#include "host/scope.h"

// Kinds are numbered so that a kind's subkinds directly follow it.
typedef uint16_t handle_kind;

typedef struct handle_kind_info {
  const char *name;
  // "a function".
  const char *description;
  lifetime lifetime;
  void (*locate)(void *object, source_place *place);
} handle_kind_info;
extern const handle_kind_info handle_kind_infos[];
extern const size_t handle_kind_limit;

// A checked handle of any kind. The null handle has kind 0.
typedef struct any_ref {
  handle_kind kind;
  void *object;
} any_ref;

static inline uint64_t handle_seal(uintptr_t object, handle_kind kind, lifetime life) {
  unsigned __int128 product =
      (unsigned __int128)(object ^ current_scope->keys[life]) * (0x9e3779b97f4a7c15U + 2U * kind);
  return (((uint64_t)product ^ (uint64_t)(product >> 64)) & ~(uint64_t)UINT16_MAX) | kind;
}

// A handle names its object by address, unless the scope has made two objects trade names.
static inline uintptr_t handle_name(const void *object, lifetime life) {
  bool may_differ = life == LIFETIME_EDITION && G_UNLIKELY(current_scope->names);
  return (uintptr_t)(may_differ ? scope_name_of(object) : object);
}
static inline void *handle_object(uintptr_t name, lifetime life) {
  bool may_differ = life == LIFETIME_EDITION && G_UNLIKELY(current_scope->names);
  return may_differ ? scope_object_of((void *)name) : (void *)name;
}

static inline NevercHandle handle_make(const void *object, handle_kind kind, lifetime life) {
  uintptr_t name = handle_name(object, life);
  return (NevercHandle){name, handle_seal(name, kind, life)};
}

static inline bool handle_is_erased(NevercHandle handle, lifetime life) {
  return life == LIFETIME_EDITION && G_UNLIKELY(current_scope->erased) &&
         scope_is_erased(handle_object(handle.Object, life));
}

// Records why the handle is not a usable one of kind `expected`, or of any kind if that is 0.
NevercStatus handle_reject(NevercHandle handle, handle_kind expected, const char *argument);

static inline NevercStatus handle_check(NevercHandle handle, handle_kind first, handle_kind last,
                                        lifetime life, const char *argument) {
  handle_kind kind = (handle_kind)handle.Seal;
  if (G_LIKELY(current_scope && kind >= first && kind <= last &&
               handle.Seal == handle_seal(handle.Object, kind, life) &&
               !handle_is_erased(handle, life)))
    return OK;
  return handle_reject(handle, first, argument);
}

NevercStatus check_any(NevercHandle handle, const char *argument);
NevercHandle seal_any(any_ref ref);
static inline any_ref unseal_any(NevercHandle handle) {
  handle_kind kind = (handle_kind)handle.Seal;
  return (any_ref){kind, handle_object(handle.Object, handle_kind_infos[kind].lifetime)};
}

// Where a diagnostic about the object points. The null handle gives an empty place.
NevercStatus handle_locate(any_ref ref, const char *argument, source_place *place);
