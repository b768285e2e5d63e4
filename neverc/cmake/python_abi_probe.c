// Run in the staged runtime: its headers, library and extension modules must agree.
#include <Python.h>

int main(void) {
  if (Py_Version != PY_VERSION_HEX) {
    printf("the headers are those of %s, but the library is %s\n", PY_VERSION, Py_GetVersion());
    return 1;
  }

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = 0;
  config.write_bytecode = 0;
  PyStatus status = PyConfig_SetBytesString(&config, &config.home, "./");
  if (!PyStatus_Exception(status))
    status = Py_InitializeFromConfig(&config);
  if (PyStatus_Exception(status))
    Py_ExitStatusException(status);

  if (PyBaseObject_Type.tp_basicsize != sizeof(PyObject)) {
    puts("the headers and the library disagree on the size of an object");
    return 1;
  }
  return PyRun_SimpleString("import ctypes") != 0;
}
