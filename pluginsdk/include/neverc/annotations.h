// The macros in which the ABI is declared. They say what a C type cannot. The argument checks, the
// ctypes definitions, the Python object layer, its stubs and the reference all derive from them.
#ifndef NEVERC_ANNOTATIONS_H
#define NEVERC_ANNOTATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef NEVERC_GENERATOR
#define NEVERC_NOTE(text) __attribute__((annotate(text)))
#else
#define NEVERC_NOTE(text)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators.

// A checked reference to a compiler object, passed by value. All zero is the null handle.
// `lifetime` is SESSION, TASK, CALLBACK, or EDITION: until the callback returns or lets the
// compiler work (a continuation, a pass pipeline).
#define NEVERC_HANDLE(type, python_class, lifetime)                                                \
  typedef struct NEVERC_NOTE("handle " #python_class " " #lifetime) type {                         \
    uintptr_t Object;                                                                              \
    uint64_t Seal;                                                                                 \
  } type

// As NEVERC_HANDLE, for objects that a diagnostic can point at.
#define NEVERC_LOCATED_HANDLE(type, python_class, lifetime)                                        \
  NEVERC_HANDLE(type, python_class, lifetime located)

// A narrower kind of `base`. C needs no cast; the host checks the kind on every call.
#define NEVERC_SUBHANDLE(type, python_class, base)                                                 \
  typedef base type NEVERC_NOTE("subhandle " #python_class)

// An array and its length.
#define NEVERC_LIST(type, item)                                                                    \
  typedef struct NEVERC_NOTE("list " #item) type {                                                 \
    item const *Items;                                                                             \
    size_t Count;                                                                                  \
  } type

// One of the constants that follow. Python spells each as its distinct part, in lower case.
#define NEVERC_ENUM(type)                                                                          \
  typedef uint32_t type NEVERC_NOTE("enum");                                                       \
  enum type##Values

// A set of the bits that follow. Python takes one name or several, and gives a tuple of names.
#define NEVERC_FLAGS(type)                                                                         \
  typedef uint32_t type NEVERC_NOTE("flags");                                                      \
  enum type##Values

// An append-only table of slots. `version` grows with each release that appends to it.
#define NEVERC_TABLE(type, name, python_name, version)                                             \
  typedef struct type type, NevercTable_##name;                                                    \
  enum { NEVERC_##name##_VERSION = version };                                                      \
  struct NEVERC_NOTE("table " #name " " #python_name " " #version) type

// NOLINTEND(bugprone-macro-parentheses)

// On a slot: it is a property or a method of its first parameter's Python class.
#define NEVERC_PROPERTY(python_name) NEVERC_NOTE("property " #python_name)
#define NEVERC_METHOD(python_name) NEVERC_NOTE("method " #python_name)
// On a slot: the object layer calls it to turn a plain Python value into the handle it gives.
#define NEVERC_CONVERTER NEVERC_NOTE("converter")
// On a slot: it may be called only while the plugin's `Register` hook runs.
#define NEVERC_REGISTERS NEVERC_NOTE("registers")
// On a slot: it changes the compilation, so an observer may not call it.
#define NEVERC_EDITS NEVERC_NOTE("edits")
// On a slot: it may take long or run other callbacks, so Python lets other threads run.
#define NEVERC_BLOCKS NEVERC_NOTE("blocks")

// On a parameter, field or result: it may be zero or null, which Python omits or spells None.
#define NEVERC_OPTIONAL NEVERC_NOTE("optional")
// On an integer or bool parameter or field: what Python passes when it is omitted.
#define NEVERC_DEFAULT(value) NEVERC_NOTE("default " #value)
// On the last list parameter of a slot or callback: Python passes its items as separate arguments.
#define NEVERC_SPREAD NEVERC_NOTE("spread")

#endif
