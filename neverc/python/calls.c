// Calling a slot from Python.
#include "python/internal.h"

#include <stdalign.h>

typedef struct argument_buffer {
  alignas(max_align_t) char bytes[MAX_ARGUMENT_BYTES];
} argument_buffer;

static bool invoke(const slot_info *slot, void *arguments) {
  PyThreadState *state = slot->blocks ? PyEval_SaveThread() : NULL;
  NevercStatus status = slot->invoke(arguments);
  if (state)
    PyEval_RestoreThread(state);
  return status == NEVERC_STATUS_OK ||
         (slot->is_property ? raise_property_error() : raise_last_error());
}

static bool store_inputs(const slot_info *slot, PyObject *const *given, void *arguments) {
  for (size_t i = 0; i < slot->inputs.count; i++)
    if (!store_member(slot->name, &slot->inputs.items[i], given[i], arguments))
      return false;
  return true;
}

bool call_converter(const slot_info *converter, PyObject *object, NevercHandle *handle) {
  argument_buffer arguments;
  memset(arguments.bytes, 0, converter->size);
  if (!store_inputs(converter, &object, &arguments) || !invoke(converter, &arguments))
    return false;
  memcpy(handle, arguments.bytes + converter->results.items[0].offset, sizeof *handle);
  return true;
}

// `given` has one entry for each input, null where it was omitted.
static PyObject *call_slot(const slot_info *slot, PyObject *self, PyObject *const *given) {
  argument_buffer arguments;
  memset(arguments.bytes, 0, slot->size);
  *(NevercHandle *)arguments.bytes = handle_of(self);
  size_t mark = 0;
  if (slot->borrows)
    core->MarkResults(&mark);
  PyObject *result = NULL;
  if (store_inputs(slot, given, &arguments) && invoke(slot, &arguments))
    result = members_to_python(slot->results, &arguments);
  if (slot->borrows)
    core->ReleaseResults(mark);
  ((handle_object *)self)->transaction_ended |= slot->ends_transaction && result;
  return result;
}

PyObject *get_property(PyObject *self, void *slot) {
  PyObject *nothing = NULL;
  return call_slot(slot, self, &nothing);
}

static PyObject *tuple_of(PyObject *const *items, Py_ssize_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (Py_ssize_t i = 0; tuple && i < count; i++)
    PyTuple_SET_ITEM(tuple, i, Py_NewRef(items[i]));
  return tuple;
}

// Fills `given` with borrowed references. A spread parameter's tuple goes to `*spread` too.
static bool match_positional(const slot_info *slot, PyObject *const *arguments, Py_ssize_t count,
                             PyObject **given, PyObject **spread) {
  Py_ssize_t taken = 0;
  for (size_t i = 0; i < slot->inputs.count; i++) {
    if (slot->inputs.items[i].spread) {
      given[i] = *spread = tuple_of(arguments + taken, count - taken);
      return *spread != NULL;
    }
    if (taken < count)
      given[i] = arguments[taken++];
  }
  if (taken < count)
    PyErr_Format(PyExc_TypeError, "%s: takes at most %zu arguments, got %zd", slot->name,
                 slot->inputs.count, count);
  return taken == count;
}

static bool match_keywords(const slot_info *slot, PyObject *const *values, PyObject *keywords,
                           PyObject **given, PyObject **enabled_by) {
  for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
    if (slot->can_wait_for_option &&
        PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(keywords, i), "enabled_by") == 0) {
      *enabled_by = values[i];
      continue;
    }
    const member_info *member =
        find_member(slot->name, slot->inputs, PyTuple_GET_ITEM(keywords, i));
    if (!member)
      return false;
    PyObject **entry = &given[member - slot->inputs.items];
    if (*entry) {
      PyErr_Format(PyExc_TypeError, "%s: the argument '%s' is given twice", slot->name,
                   member->name);
      return false;
    }
    *entry = values[i];
  }
  return true;
}

static bool lacks_callback(const slot_info *slot, PyObject *const *given) {
  for (size_t i = 0; slot->borrows && i < slot->inputs.count; i++) {
    const member_info *member = &slot->inputs.items[i];
    if (member->type->tag == TYPE_CALLBACK)
      return !given[i] && !member->optional;
  }
  return false;
}

PyObject *call_method(const slot_info *slot, PyObject *self, PyObject *const *arguments,
                      Py_ssize_t count, PyObject *keywords) {
  PyObject *given[MAX_MEMBERS] = {};
  OWNED PyObject *spread = NULL;
  PyObject *enabled_by = Py_None;
  if (!match_positional(slot, arguments, count, given, &spread) ||
      !match_keywords(slot, arguments + count, keywords, given, &enabled_by))
    return NULL;
  bool is_decorator = lacks_callback(slot, given);
  if (!is_decorator && enabled_by == Py_None)
    return call_slot(slot, self, given);
  Py_ssize_t total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  return sdk_call("_callables", is_decorator ? "decorator" : "register_in_mode", "(OsNO)", self,
                  slot->name, tuple_of(arguments, total), keywords ?: Py_None);
}
