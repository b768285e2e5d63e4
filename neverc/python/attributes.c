// Reading an object's attribute. The interpreter has no fast path for properties written in C, and
// its general one costs more than the slot behind them.
#include "python/internal.h"

enum { CACHE_SIZE = 512 };

// Python gives a class a new version when it or a base changes, and never uses one twice.
typedef struct cached_attribute {
  unsigned version;
  PyObject *name;
  // Null for anything but a property written in C.
  getter get;
  void *closure;
} cached_attribute;

[[gnu::noinline]] static PyObject *fill_cache(PyObject *self, PyObject *name,
                                              cached_attribute *entry) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject *member = PyUnicode_CheckExact(name) ? _PyType_Lookup(type, name) : NULL;
  if (member && type->tp_version_tag) {
    Py_XDECREF(entry->name);
    *entry = (cached_attribute){type->tp_version_tag, Py_NewRef(name)};
    if (Py_IS_TYPE(member, &PyGetSetDescr_Type) && PyType_IsSubtype(type, PyDescr_TYPE(member))) {
      entry->get = ((PyGetSetDescrObject *)member)->d_getset->get;
      entry->closure = ((PyGetSetDescrObject *)member)->d_getset->closure;
    }
  }
  return PyObject_GenericGetAttr(self, name);
}

static PyObject *read_attribute(PyObject *self, PyObject *name) {
  static cached_attribute cache[CACHE_SIZE];
  unsigned version = Py_TYPE(self)->tp_version_tag;
  cached_attribute *entry = &cache[(((uintptr_t)name >> 3) ^ version) % CACHE_SIZE];
  if (entry->name != name || entry->version != version)
    return fill_cache(self, name, entry);
  return entry->get ? entry->get(self, entry->closure) : PyObject_GenericGetAttr(self, name);
}

// The interpreter speeds up method calls only for classes that use its own attribute reader. So a
// class with more methods than properties, such as a builder, keeps that reader.
getattrofunc attribute_reader(const class_info *info) {
  ptrdiff_t properties_over_methods = 0;
  for (; info; info = info->base) {
    for (const PyGetSetDef *each = info->properties; each->name; each++)
      properties_over_methods++;
    for (const PyMethodDef *each = info->methods; each->ml_name; each++)
      properties_over_methods--;
  }
  return properties_over_methods > 0 ? read_attribute : PyObject_GenericGetAttr;
}
