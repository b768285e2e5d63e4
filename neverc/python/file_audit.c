// Tells the host of the files that plugins open with Python's own functions, for caches.
#include "python/file_audit.h"

#include "python/internal.h"

#include <fcntl.h>

static const bridge_settings *host;

// Imports report their own files, and the source lines of a traceback decide nothing.
static bool is_opened_by_python(void) {
  OWNED PyObject *frame = (PyObject *)PyThreadState_GetFrame(PyThreadState_Get());
  OWNED PyObject *code = frame ? (PyObject *)PyFrame_GetCode((PyFrameObject *)frame) : NULL;
  OWNED PyObject *file =
      code ? PyUnicode_EncodeFSDefault(((PyCodeObject *)code)->co_filename) : NULL;
  const char *name = file ? PyBytes_AS_STRING(file) : NULL;
  return !name || strstr(name, "<frozen importlib") || strstr(name, "<frozen zipimport") ||
         strstr(name, "/tokenize.py");
}

static int on_audit_event(const char *event, PyObject *arguments, void *) {
  if (strcmp(event, "open") != 0)
    return 0;
  PyObject *file = NULL;
  PyObject *mode = NULL;
  int flags = 0;
  if (!PyArg_ParseTuple(arguments, "OOi", &file, &mode, &flags))
    return -1;
  OWNED PyObject *bytes = NULL;
  // A descriptor has been opened before.
  if (PyLong_Check(file) || is_opened_by_python() || !PyUnicode_FSConverter(file, (void *)&bytes))
    return PyErr_Occurred() ? -1 : 0;
  const char *path = PyBytes_AS_STRING(bytes);
  if (((flags & O_ACCMODE) == O_RDONLY ? host->note_read : host->note_write)(path) ==
      NEVERC_STATUS_OK)
    return 0;
  raise_last_error();
  return -1;
}

bool file_audit_start(const bridge_settings *settings) {
  host = settings;
  return PySys_AddAuditHook(on_audit_event, NULL) == 0;
}

PyObject *file_audit_note_code(PyObject *, PyObject *arguments) {
  OWNED PyObject *path = NULL;
  unsigned traits = 0;
  if (!PyArg_ParseTuple(arguments, "O&I", PyUnicode_FSConverter, &path, &traits))
    return NULL;
  host->note_code(PyBytes_AS_STRING(path), traits);
  Py_RETURN_NONE;
}
