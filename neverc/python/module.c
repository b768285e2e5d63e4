// The module `_neverc`, through which the SDK reaches the bridge, and the calls the other way.
#include "python/audit.h"
#include "python/internal.h"

PyObject *sdk_attribute(const char *module, const char *name) {
  OWNED PyObject *full_name = PyUnicode_FromFormat("neverc_plugin.%s", module);
  OWNED PyObject *imported = full_name ? PyImport_Import(full_name) : NULL;
  return imported ? PyObject_GetAttrString(imported, name) : NULL;
}

PyObject *sdk_call(const char *module, const char *name, const char *format, ...) {
  va_list values;
  va_start(values, format);
  OWNED PyObject *arguments = Py_VaBuildValue(format, values);
  va_end(values);
  OWNED PyObject *function = arguments ? sdk_attribute(module, name) : NULL;
  return function ? PyObject_CallObject(function, arguments) : NULL;
}

static PyObject *raise_made_by(const char *maker) {
  NevercErrorRecord error;
  core->GetLastError(&error);
  OWNED PyObject *exception = sdk_call("_errors", maker, "(Iyyyyy)", error.Status, error.Message,
                                       error.Slot, error.Argument, error.Expected, error.Found);
  if (exception)
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
  return NULL;
}

PyObject *raise_last_error(void) {
  return raise_made_by("from_record");
}

PyObject *raise_property_error(void) {
  return raise_made_by("from_property_record");
}

NevercStatus fail_with_exception(void) {
  OWNED PyObject *exception = PyErr_GetRaisedException();
  end_if_forked(exception);
  OWNED PyObject *outcome = sdk_call("_errors", "explain", "(O)", exception);
  NevercStatus status = NEVERC_STATUS_PLUGIN_EXCEPTION;
  const char *message = Py_TYPE(exception)->tp_name;
  if (!outcome || !PyArg_ParseTuple(outcome, "Iy", &status, &message))
    PyErr_Clear();
  return core->Fail(status, message);
}

static PyObject *find_class([[maybe_unused]] PyObject *module, PyObject *name) {
  const char *wanted = PyUnicode_AsUTF8(name);
  if (!wanted)
    return NULL;
  for (class_info *const *each = class_infos; *each; each++)
    if (strcmp(strrchr((*each)->name, '.') + 1, wanted) == 0)
      return Py_XNewRef(class_type(*each));
  for (type_info *const *each = record_infos; *each; each++)
    if (!(*each)->is_descriptor && strcmp((*each)->name + strlen("Neverc"), wanted) == 0)
      return Py_XNewRef(record_type(*each));
  if (strcmp(wanted, "Object") == 0)
    return Py_NewRef(&object_type);
  return Py_NewRef(strcmp(wanted, "Collection") == 0 ? (PyObject *)&collection_type : Py_None);
}

// The built-in compile() first creates all the types of `ast`, which takes a millisecond.
static PyObject *compile_source([[maybe_unused]] PyObject *module, PyObject *arguments) {
  PyObject *source = NULL;
  PyObject *path = NULL;
  if (!PyArg_ParseTuple(arguments, "SU", &source, &path))
    return NULL;
  if (strlen(PyBytes_AS_STRING(source)) != (size_t)PyBytes_GET_SIZE(source))
    return PyErr_Format(PyExc_SyntaxError, "%U has NUL bytes; if it is UTF-16, save it as UTF-8",
                        path);
  return Py_CompileStringObject(PyBytes_AS_STRING(source), path, Py_file_input, NULL, -1);
}

static PyObject *depend_on([[maybe_unused]] PyObject *module, PyObject *path) {
  OWNED PyObject *bytes = NULL;
  if (!PyUnicode_FSConverter(path, (void *)&bytes))
    return NULL;
  if (core->DependOn((NevercScope){}, PyBytes_AS_STRING(bytes)) != NEVERC_STATUS_OK)
    return raise_last_error();
  Py_RETURN_NONE;
}

static PyObject *unwrap([[maybe_unused]] PyObject *module, PyObject *object) {
  if (!PyObject_TypeCheck(object, &object_type))
    return PyErr_Format(PyExc_TypeError, "%R is not an object of the object layer", object);
  NevercHandle handle = handle_of(object);
  return Py_BuildValue("(KK)", (unsigned long long)handle.Object, (unsigned long long)handle.Seal);
}

static PyObject *wrap([[maybe_unused]] PyObject *module, PyObject *arguments) {
  unsigned long long object = 0;
  unsigned long long seal = 0;
  if (!PyArg_ParseTuple(arguments, "KK", &object, &seal))
    return NULL;
  NevercHandle handle = {object, seal};
  bool usable = !seal || core->CheckHandle(handle) == NEVERC_STATUS_OK;
  return usable ? wrap_handle(handle) : raise_last_error();
}

static const member_info *find_callback_field(const char *record, size_t offset) {
  for (type_info *const *each = record_infos; *each; each++)
    for (size_t i = 0; strcmp((*each)->name, record) == 0 && i < (*each)->members.count; i++) {
      const member_info *member = &(*each)->members.items[i];
      if (member->offset == offset && member->type->tag == TYPE_CALLBACK)
        return member;
    }
  PyErr_Format(PyExc_TypeError, "%s has no callback at offset %zu", record, offset);
  return NULL;
}

static PyObject *bind_raw([[maybe_unused]] PyObject *module, PyObject *arguments) {
  const char *record = NULL;
  Py_ssize_t offset = 0;
  unsigned long long address = 0;
  PyObject *callable = NULL;
  if (!PyArg_ParseTuple(arguments, "snKO", &record, &offset, &address, &callable))
    return NULL;
  const member_info *field = find_callback_field(record, offset);
  void *user_data = (void *)(uintptr_t)address;
  if (!field || !bind_callback(&user_data, field->type, callable, true))
    return NULL;
  return Py_BuildValue("(NN)", PyLong_FromVoidPtr((void *)field->type->trampoline),
                       PyLong_FromVoidPtr(user_data));
}

static PyObject *raise_error([[maybe_unused]] PyObject *module, [[maybe_unused]] PyObject *unused) {
  return raise_last_error();
}

static PyMethodDef functions[] = {
    {"find_class", find_class, METH_O, NULL},
    {"compile_source", compile_source, METH_VARARGS, NULL},
    {"depend_on", depend_on, METH_O, NULL},
    {"note_code", audit_note_code, METH_VARARGS, NULL},
    {"unwrap", unwrap, METH_O, NULL},
    {"wrap", wrap, METH_VARARGS, NULL},
    {"bind_raw", bind_raw, METH_VARARGS, NULL},
    {"raise_last_error", raise_error, METH_NOARGS, NULL},
    {},
};

PyObject *create_native_module(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_neverc", .m_size = -1,
                                   .m_methods = functions};
  OWNED PyObject *module = PyModule_Create(&definition);
  OWNED PyObject *address = PyLong_FromVoidPtr((void *)core);
  if (!module || PyModule_AddObjectRef(module, "CORE_ADDRESS", address) < 0 ||
      PyType_Ready(&object_type) < 0 || PyType_Ready(&collection_type) < 0 ||
      PyType_Ready(&iterator_type) < 0 || PyType_Ready(&convenience_type) < 0 ||
      PyDict_SetItemString(PyImport_GetModuleDict(), definition.m_name, module) < 0)
    return NULL;
  return Py_NewRef(module);
}
