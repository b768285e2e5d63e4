// What the bridge's files share. As in CPython, null or false means that an exception is set.
#pragma once

#include "python/abi_info.h"

static inline void release_reference(PyObject **object) {
  Py_XDECREF(*object);
}
// A reference that is released when its variable goes out of scope.
#define OWNED __attribute__((cleanup(release_reference)))

// module.c
PyObject *create_native_module(void);
// An attribute of `neverc_plugin.<module>`.
PyObject *sdk_attribute(const char *module, const char *name);
// Calls such an attribute. The format is Py_BuildValue's, for a tuple.
PyObject *sdk_call(const char *module, const char *name, const char *format, ...);
// Hands the pending exception, with its traceback, to the host as the last error.
NevercStatus fail_with_exception(void);

// objects.c
extern PyTypeObject object_type;
// Borrowed.
PyTypeObject *class_type(class_info *info);

// attributes.c
getattrofunc attribute_reader(const class_info *info);

// conveniences.c
extern PyTypeObject convenience_type;
bool add_conveniences(PyTypeObject *type, const convenience_info *conveniences);

// collection.c
extern PyTypeObject collection_type, iterator_type;

// to_python.c
PyObject *to_python(type_info *type, const void *value, bool optional);
// None for no members, the value of one, or a tuple.
PyObject *members_to_python(member_list members, const void *record);
// Borrowed.
PyTypeObject *record_type(type_info *type);

// from_python.c. What a converted value points to is in the host's result memory.
// `owner` names the method or record for errors. `object` is null for a member that was omitted.
bool store_member(const char *owner, const member_info *member, PyObject *object, void *record);
bool record_from_python(type_info *type, PyObject *object, void *record);
// The member of this name; null with a TypeError if there is none.
const member_info *find_member(const char *owner, member_list members, PyObject *name);

// calls.c
// Calls a converter slot on a plain value.
bool call_converter(const slot_info *converter, PyObject *object, NevercHandle *handle);

// callbacks.c
// Adds a callable to a descriptor's user data. A raw one gets the address of the arguments.
bool bind_callback(void **user_data, const type_info *callback, PyObject *callable, bool raw);
void release_callbacks(void);

// threads.c
bool prepare_threads(void);
// One of the compiler's threads between enter_python and leave_python.
typedef struct python_entry {
  PyGILState_STATE state;
  unsigned long thread;
  PyThreadState *thread_state;
  unsigned fork_depth;
  struct python_entry *next;
} python_entry;
void enter_python(python_entry *self);
void leave_python(python_entry *self);
// Ends a process that was forked inside a callback. `exception` is what the callback raised.
void end_if_forked(PyObject *exception);
void interrupt_python(void);
void wait_outside_python(void (*wait)(void));

// waking.c
bool prepare_waking(void);
// Breaks off the thread's wait, if an exception is pending for it. Other threads run meanwhile.
void wake_thread(unsigned long thread);
