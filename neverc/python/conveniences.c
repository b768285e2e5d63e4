// Stands in for a member that the SDK writes in Python, so that its module loads only when used.
#include "python/internal.h"

typedef struct convenience {
  PyObject base;
  PyTypeObject *owner;
  const convenience_info *info;
} convenience;

// Puts the real member in the placeholder's place.
static PyObject *resolve(PyObject *placeholder) {
  convenience self = *(convenience *)placeholder;
  char module[128];
  (void)snprintf(module, sizeof module, "_conveniences.%s", self.info->module);
  OWNED PyObject *member = sdk_attribute(module, self.info->name);
  if (!member || PyObject_SetAttrString((PyObject *)self.owner, self.info->name, member) < 0)
    return NULL;
  return Py_NewRef(member);
}

static PyObject *get(PyObject *placeholder, PyObject *instance, PyObject *owner) {
  OWNED PyObject *member = resolve(placeholder);
  return member
             ? PyObject_CallMethod(member, "__get__", "OO", instance ?: Py_None, owner ?: Py_None)
             : NULL;
}

static int set(PyObject *placeholder, PyObject *instance, PyObject *value) {
  const char *name = ((convenience *)placeholder)->info->name;
  OWNED PyObject *member = resolve(placeholder);
  return member ? PyObject_SetAttrString(instance, name, value) : -1;
}

PyTypeObject convenience_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "neverc_plugin.objects.Convenience",
    .tp_basicsize = sizeof(convenience),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_descr_get = get,
    .tp_descr_set = set,
};

bool add_conveniences(PyTypeObject *type, const convenience_info *conveniences) {
  for (const convenience_info *each = conveniences; each->name; each++) {
    OWNED PyObject *placeholder = (PyObject *)PyObject_New(convenience, &convenience_type);
    if (!placeholder)
      return false;
    ((convenience *)placeholder)->owner = type;
    ((convenience *)placeholder)->info = each;
    if (PyObject_SetAttrString((PyObject *)type, each->name, placeholder) < 0)
      return false;
  }
  return true;
}
