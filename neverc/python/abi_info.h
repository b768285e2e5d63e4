// The ABI as data. The generator fills these in from the public headers, and the rest of the bridge
// interprets them. A slot's or callback's parameters are described as the fields of one struct.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "neverc/core/core.h"

enum { MAX_ARGUMENT_BYTES = 512, MAX_MEMBERS = 32, RECENT_OBJECTS = 4 };

typedef enum type_tag {
  TYPE_BOOL,
  TYPE_SIGNED,
  TYPE_UNSIGNED,
  TYPE_POINTER,
  TYPE_REAL,
  TYPE_STRING,
  TYPE_NAME,
  TYPE_PHASE,
  TYPE_PATH,
  TYPE_BYTES,
  TYPE_TEXT,
  TYPE_INTEGER,
  TYPE_VARIANT,
  TYPE_HANDLE,
  TYPE_ANY,
  TYPE_LIST,
  TYPE_ENUM,
  TYPE_FLAGS,
  TYPE_RECORD,
  TYPE_CALLBACK,
} type_tag;

typedef struct type_info type_info;
typedef struct class_info class_info;

typedef struct member_info {
  const char *name;
  type_info *type;
  size_t offset;
  bool optional, spread, has_default;
  int64_t preset;
  // For a callback: the offset of its descriptor's UserData.
  size_t user_data;
} member_info;

typedef struct member_list {
  const member_info *items;
  size_t count;
} member_list;

typedef struct choice_info {
  const char *name;
  uint32_t value;
} choice_info;

struct type_info {
  type_tag tag;
  size_t size;
  const char *name;
  class_info *python_class;
  type_info *item;
  const choice_info *choices;
  // A record's fields, or a callback's inputs after its user data.
  member_list members;
  member_list results;
  void (*trampoline)(void);
  bool is_descriptor;
  // A record's named tuple, made at first use.
  PyTypeObject *tuple_type;
};

// The layout of every NEVERC_LIST, and of NevercBytes and NevercText.
typedef struct any_list {
  const void *items;
  size_t count;
} any_list;

typedef struct slot_info {
  const char *name;
  NevercStatus (*invoke)(void *arguments);
  size_t size;
  // Without the receiver, which comes first in the struct.
  member_list inputs, results;
  // Whether the call takes memory from the host's results.
  bool borrows;
  bool blocks, ends_transaction, is_property;
  // Whether it also takes `enabled_by=`.
  bool can_wait_for_option;
} slot_info;

typedef struct convenience_info {
  const char *name, *module;
} convenience_info;

struct class_info {
  const char *name, *handle_type, *doc;
  class_info *base;
  PyGetSetDef *properties;
  PyMethodDef *methods;
  const convenience_info *conveniences;
  const slot_info *const *converters;
  const slot_info *str, *call;
  // Made at first use.
  PyTypeObject *type;
  PyObject *recent[RECENT_OBJECTS];
  size_t turn;
};

typedef struct handle_object {
  PyObject base;
  NevercHandle handle;
  bool transaction_ended;
} handle_object;

static inline NevercHandle handle_of(PyObject *object) {
  return ((handle_object *)object)->handle;
}

typedef struct table_info {
  const char *name;
  uint32_t version;
  size_t size;
} table_info;

// Each list ends in a null entry.
extern const table_info table_infos[];
extern const void *tables[];
extern class_info *const class_infos[];
extern type_info *const record_infos[];
extern const char abi_digest[];

// What the generated code uses.
extern const NevercCoreAPI *core;
// Raises NevercError from the host's last error, and returns null.
PyObject *raise_last_error(void);
// For a property, which raises an AttributeError too if it does not apply to the object.
PyObject *raise_property_error(void);
// None for the null handle.
PyObject *wrap_handle(NevercHandle handle);
PyObject *make_collection(const void *handles, size_t count);
PyObject *name_to_python(const char *name);
PyObject *get_property(PyObject *self, void *slot);
PyObject *call_method(const slot_info *slot, PyObject *self, PyObject *const *arguments,
                      Py_ssize_t count, PyObject *keywords);
PyObject *enter_transaction(PyObject *self, PyObject *unused);
PyObject *exit_transaction(PyObject *self, PyObject *exception);
NevercStatus run_callback(void *user_data, const type_info *callback, void *arguments);
bool is_absent(const void *value, size_t size);

// The properties that loops read most go straight to their slot. `object` is made from `value`.
#define GETTER(function, slot, Receiver, Value, borrows, object)                                   \
  static PyObject *function(PyObject *self, [[maybe_unused]] void *unused) {                       \
    size_t mark = 0;                                                                               \
    if (borrows)                                                                                   \
      core->MarkResults(&mark);                                                                    \
    Value value;                                                                                   \
    Receiver receiver = {handle_of(self).Object, handle_of(self).Seal};                            \
    PyObject *result =                                                                             \
        slot(receiver, &value) == NEVERC_STATUS_OK ? (object) : raise_property_error();            \
    if (borrows)                                                                                   \
      core->ReleaseResults(mark);                                                                  \
    return result;                                                                                 \
  }
#define METHOD(function, slot)                                                                     \
  static PyObject *function(PyObject *self, PyObject *const *arguments, Py_ssize_t count,          \
                            PyObject *keywords) {                                                  \
    return call_method(&(slot), self, arguments, count, keywords);                                 \
  }
#define METHOD_ENTRY(name, function, doc)                                                          \
  {name, _PyCFunction_CAST(function), METH_FASTCALL | METH_KEYWORDS, doc}
#define TRANSACTION_METHODS                                                                        \
  {"__enter__", enter_transaction, METH_NOARGS, NULL}, {                                           \
    "__exit__", exit_transaction, METH_VARARGS, NULL                                               \
  }
