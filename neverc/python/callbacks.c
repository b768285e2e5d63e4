// Calling Python from a trampoline.
#include "python/internal.h"

// A descriptor's user data is a chain of these, one for each callback field that Python filled.
typedef struct binding {
  const type_info *callback;
  PyObject *callable;
  bool raw;
  struct binding *sibling, *older;
} binding;

static binding *newest;

bool bind_callback(void **user_data, const type_info *callback, PyObject *callable, bool raw) {
  binding *sibling = *user_data ? newest : NULL;
  while (sibling && sibling != *user_data)
    sibling = sibling->older;
  if (sibling != *user_data) {
    PyErr_SetString(PyExc_ValueError, "UserData must be left for the bound callbacks to use");
    return false;
  }
  binding *added = PyMem_Malloc(sizeof *added);
  if (!added)
    return PyErr_NoMemory();
  *added = (binding){callback, Py_NewRef(callable), raw, sibling, newest};
  *user_data = newest = added;
  return true;
}

void release_callbacks(void) {
  for (binding *each = newest; each; each = each->older)
    Py_SETREF(each->callable, Py_NewRef(Py_None));
}

// Only a spread parameter, which is the last, can make the arguments more than the inputs.
static PyObject *call_spreading(PyObject *callable, PyObject **inputs, size_t count) {
  OWNED PyObject *all = PySequence_List(inputs[count - 1]);
  for (size_t i = count - 1; all && i > 0; i--)
    if (PyList_Insert(all, 0, inputs[i - 1]) < 0)
      return NULL;
  return all ? PyObject_Vectorcall(callable, PySequence_Fast_ITEMS(all), PyList_GET_SIZE(all), NULL)
             : NULL;
}

static PyObject *call_with_objects(PyObject *callable, member_list inputs, const char *arguments) {
  // The spare entry in front lets a bound method add `self` without a copy.
  PyObject *stack[1 + MAX_MEMBERS];
  PyObject **objects = stack + 1;
  size_t count = 0;
  for (; count < inputs.count; count++) {
    const member_info *input = &inputs.items[count];
    objects[count] = to_python(input->type, arguments + input->offset, input->optional);
    if (!objects[count])
      break;
  }
  PyObject *result = NULL;
  if (count == inputs.count && count && inputs.items[count - 1].spread)
    result = call_spreading(callable, objects, count);
  else if (count == inputs.count)
    result = PyObject_Vectorcall(callable, objects, count | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL);
  while (count)
    Py_DECREF(objects[--count]);
  return result;
}

// `return proceed()` is the natural end of an interceptor, so what that gives may be passed on.
static bool may_return(const type_info *callback, PyObject *result) {
  if (result == Py_None)
    return true;
  const type_info *last = callback->members.items[callback->members.count - 1].type;
  return PyBool_Check(result) && last->python_class && last->python_class->call;
}

static bool store_results(const binding *callee, PyObject *result, void *arguments) {
  member_list results = callee->callback->results;
  if (!results.count && !may_return(callee->callback, result)) {
    OWNED PyObject *none =
        sdk_call("_callables", "refuse_result", "(OO)", callee->callable, result);
    return false;
  }
  bool several = results.count > 1 && result != Py_None;
  if (several && (!PyTuple_Check(result) || (size_t)PyTuple_GET_SIZE(result) != results.count)) {
    PyErr_Format(PyExc_TypeError, "%R must return a tuple of %zu values, not %.80R",
                 callee->callable, results.count, result);
    return false;
  }
  for (size_t i = 0; i < results.count; i++)
    if (!store_member("the callback's result", &results.items[i],
                      several ? PyTuple_GET_ITEM(result, i) : result, arguments))
      return false;
  return true;
}

static NevercStatus call(const binding *callee, void *arguments) {
  if (callee->raw) {
    OWNED PyObject *status =
        PyObject_CallFunction(callee->callable, "N", PyLong_FromVoidPtr(arguments));
    return status ? (NevercStatus)PyLong_AsUnsignedLongMask(status) : fail_with_exception();
  }
  OWNED PyObject *result =
      call_with_objects(callee->callable, callee->callback->members, arguments);
  return result && store_results(callee, result, arguments) ? NEVERC_STATUS_OK
                                                            : fail_with_exception();
}

NevercStatus run_callback(void *user_data, const type_info *callback, void *arguments) {
  const binding *callee = user_data;
  while (callee && callee->callback != callback)
    callee = callee->sibling;
  if (!callee)
    return core->Fail(NEVERC_STATUS_INVALID_ARGUMENT,
                      "the descriptor's UserData was changed after its callbacks were bound");
  python_entry entry;
  enter_python(&entry);
  NevercStatus status = call(callee, arguments);
  leave_python(&entry);
  return status;
}
