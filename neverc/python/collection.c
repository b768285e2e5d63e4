// A snapshot of handles, so that their container can be edited while it is iterated. Objects are
// made one at a time, as they are asked for.
#include "python/internal.h"

typedef struct collection {
  PyVarObject base;
  NevercHandle handles[];
} collection;

typedef struct iterator {
  PyObject base;
  collection *source;
  Py_ssize_t next, step;
} iterator;

// A free list of one collection and one iterator: an inner loop frees each just before it needs
// the next.
enum { SHORT_COLLECTION = 16 };
static PyObject *spare_collection, *spare_iterator;

static void *take_spare(PyObject **spare) {
  PyObject *object = *spare;
  *spare = NULL;
  Py_SET_REFCNT(object, 1);
  return object;
}

static void keep_spare(PyObject **spare, PyObject *object) {
  if (*spare)
    PyObject_Free(*spare);
  *spare = object;
}

static collection *new_collection(Py_ssize_t count) {
  collection *self =
      count <= SHORT_COLLECTION && spare_collection
          ? take_spare(&spare_collection)
          : PyObject_NewVar(collection, &collection_type, Py_MAX(count, SHORT_COLLECTION));
  if (self)
    self->base.ob_size = count;
  return self;
}

static void release_collection(PyObject *self) {
  if (Py_SIZE(self) <= SHORT_COLLECTION)
    keep_spare(&spare_collection, self);
  else
    PyObject_Free(self);
}

PyObject *make_collection(const void *handles, size_t count) {
  collection *self = new_collection((Py_ssize_t)count);
  if (self && count)
    memcpy(self->handles, handles, count * sizeof *self->handles);
  return (PyObject *)self;
}

static PyObject *next_object(PyObject *object) {
  iterator *self = (iterator *)object;
  while ((size_t)self->next < (size_t)Py_SIZE(self->source)) {
    NevercHandle handle = self->source->handles[self->next];
    self->next += self->step;
    NevercStatus status = core->CheckHandle(handle);
    if (status == NEVERC_STATUS_OK || NEVERC_IS_NULL(handle))
      return wrap_handle(handle);
    if (status != NEVERC_STATUS_ERASED_HANDLE)
      return raise_last_error();
  }
  return NULL;
}

static void release_iterator(PyObject *self) {
  Py_DECREF(((iterator *)self)->source);
  keep_spare(&spare_iterator, self);
}

PyTypeObject iterator_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "neverc_plugin.objects.CollectionIterator",
    .tp_basicsize = sizeof(iterator),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = release_iterator,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = next_object,
};

static PyObject *iterate_from(PyObject *source, Py_ssize_t first, Py_ssize_t step) {
  iterator *self =
      spare_iterator ? take_spare(&spare_iterator) : PyObject_New(iterator, &iterator_type);
  if (self) {
    self->source = (collection *)Py_NewRef(source);
    self->next = first;
    self->step = step;
  }
  return (PyObject *)self;
}

static PyObject *iterate(PyObject *self) {
  return iterate_from(self, 0, 1);
}

static PyObject *iterate_backwards(PyObject *self, [[maybe_unused]] PyObject *unused) {
  return iterate_from(self, Py_SIZE(self) - 1, -1);
}

static Py_ssize_t length(PyObject *self) {
  NevercHandle first = Py_SIZE(self) ? ((collection *)self)->handles[0] : (NevercHandle){};
  if (NEVERC_IS_NULL(first) || core->CheckHandle(first) != NEVERC_STATUS_STALE_HANDLE)
    return Py_SIZE(self);
  raise_last_error();
  return -1;
}

static PyObject *item(PyObject *self, Py_ssize_t index) {
  if (length(self) < 0)
    return NULL;
  if ((size_t)index >= (size_t)Py_SIZE(self))
    return PyErr_Format(PyExc_IndexError, "index out of range for %zd objects", Py_SIZE(self));
  return wrap_handle(((collection *)self)->handles[index]);
}

static PyObject *subscript(PyObject *self, PyObject *key) {
  if (!PySlice_Check(key)) {
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred())
      return NULL;
    return item(self, index < 0 ? index + Py_SIZE(self) : index);
  }
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(key, &start, &stop, &step) < 0)
    return NULL;
  Py_ssize_t count = PySlice_AdjustIndices(Py_SIZE(self), &start, &stop, step);
  collection *part = new_collection(count);
  for (Py_ssize_t i = 0; part && i < count; i++)
    part->handles[i] = ((collection *)self)->handles[start + (i * step)];
  return (PyObject *)part;
}

static PyObject *as_list_call(PyObject *self, const char *method, PyObject *argument) {
  OWNED PyObject *list = PySequence_List(self);
  return list ? PyObject_CallMethod(list, method, argument ? "(O)" : NULL, argument) : NULL;
}

static PyObject *index_of(PyObject *self, PyObject *object) {
  return as_list_call(self, "index", object);
}

static PyObject *count_of(PyObject *self, PyObject *object) {
  return as_list_call(self, "count", object);
}

static PyObject *collection_repr(PyObject *self) {
  return as_list_call(self, "__repr__", NULL);
}

static PyObject *compare(PyObject *self, PyObject *other, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) ||
      !(PyList_Check(other) || PyTuple_Check(other) || Py_IS_TYPE(other, &collection_type)))
    Py_RETURN_NOTIMPLEMENTED;
  OWNED PyObject *list = PySequence_List(other);
  return list ? as_list_call(self, operation == Py_EQ ? "__eq__" : "__ne__", list) : NULL;
}

// isinstance() reads `__class__` before it consults an abstract class, so that is the time to
// register as a Sequence, as random.sample() demands. Doing it at the start would cost an import.
static PyObject *get_class(PyObject *self, [[maybe_unused]] void *closure) {
  PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "_collections_abc");
  if (!module)
    return Py_NewRef(Py_TYPE(self));
  OWNED PyObject *sequence = PyObject_GetAttrString(module, "Sequence");
  return sequence ? PyObject_CallMethod(sequence, "register", "O", Py_TYPE(self)) : NULL;
}

static PyMethodDef methods[] = {
    {"index", index_of, METH_O, NULL},
    {"count", count_of, METH_O, NULL},
    {"__reversed__", iterate_backwards, METH_NOARGS, NULL},
    {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, NULL},
    {},
};

PyTypeObject collection_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "neverc_plugin.objects.Collection",
    .tp_basicsize = sizeof(collection),
    .tp_itemsize = sizeof(NevercHandle),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_SEQUENCE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_doc = "The objects that were in a container. Iterating skips those erased since.",
    .tp_dealloc = release_collection,
    .tp_as_sequence = &(PySequenceMethods){.sq_length = length, .sq_item = item},
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = subscript},
    .tp_iter = iterate,
    .tp_repr = collection_repr,
    .tp_richcompare = compare,
    .tp_methods = methods,
    .tp_getset = (PyGetSetDef[]){{"__class__", get_class}, {}},
};
