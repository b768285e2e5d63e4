#include "python/audit.h"

#include "python/internal.h"

#include <fcntl.h>

static const bridge_settings *host;

// Imports report their own files, and the source lines of a traceback decide nothing.
static bool is_done_by_python(void) {
  OWNED PyObject *frame = (PyObject *)PyThreadState_GetFrame(PyThreadState_Get());
  OWNED PyObject *code = frame ? (PyObject *)PyFrame_GetCode((PyFrameObject *)frame) : NULL;
  OWNED PyObject *file =
      code ? PyUnicode_EncodeFSDefault(((PyCodeObject *)code)->co_filename) : NULL;
  const char *name = file ? PyBytes_AS_STRING(file) : NULL;
  return !name || strstr(name, "<frozen importlib") || strstr(name, "<frozen zipimport") ||
         strstr(name, "<frozen neverc_plugin._imports") || strstr(name, "/tokenize.py");
}

static int audit_result(NevercStatus status) {
  if (status == NEVERC_STATUS_OK)
    return 0;
  raise_last_error();
  return -1;
}

static int on_open(PyObject *arguments) {
  PyObject *file = NULL;
  PyObject *mode = NULL;
  int flags = 0;
  if (!PyArg_ParseTuple(arguments, "OOi", &file, &mode, &flags))
    return -1;
  OWNED PyObject *bytes = NULL;
  // A descriptor has been opened before.
  if (PyLong_Check(file) || is_done_by_python() || !PyUnicode_FSConverter(file, (void *)&bytes))
    return PyErr_Occurred() ? -1 : 0;
  const char *path = PyBytes_AS_STRING(bytes);
  return audit_result(((flags & O_ACCMODE) == O_RDONLY ? host->note_read : host->note_write)(path));
}

// Every event of these modules lists a folder, changes one, or involves another process.
static bool reaches_outside(const char *event) {
  static const char *const MODULES[] = {"os.", "socket.", "subprocess.", "sqlite3."};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(MODULES); i++)
    if (strncmp(event, MODULES[i], strlen(MODULES[i])) == 0)
      return true;
  return false;
}

static int on_audit_event(const char *event, PyObject *arguments, void *) {
  if (strcmp(event, "open") == 0)
    return on_open(arguments);
  return reaches_outside(event) && !is_done_by_python() ? audit_result(host->note_unseen(event))
                                                        : 0;
}

static PyObject *write_noted(PyObject *write, PyObject *text) {
  host->note_print();
  return PyObject_CallOneArg(write, text);
}

// Printing raises no audit event.
static bool watch_stream(const char *name) {
  static PyMethodDef definition = {"write", write_noted, METH_O, NULL};
  PyObject *stream = PySys_GetObject(name);
  OWNED PyObject *write = PyObject_GetAttrString(stream, "write");
  OWNED PyObject *noted = write ? PyCFunction_New(&definition, write) : NULL;
  return noted && PyObject_SetAttrString(stream, "write", noted) == 0;
}

bool audit_start(const bridge_settings *settings) {
  host = settings;
  return watch_stream("__stdout__") && watch_stream("__stderr__") &&
         PySys_AddAuditHook(on_audit_event, NULL) == 0;
}

PyObject *audit_note_code(PyObject *, PyObject *arguments) {
  OWNED PyObject *path = NULL;
  unsigned traits = 0;
  if (!PyArg_ParseTuple(arguments, "O&I", PyUnicode_FSConverter, &path, &traits))
    return NULL;
  host->note_code(PyBytes_AS_STRING(path), traits);
  Py_RETURN_NONE;
}
