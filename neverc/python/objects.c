// The object layer's classes. An object is a handle; its class comes from the handle's kind.
#include "python/internal.h"

enum { KIND_LIMIT = 1024, REPR_LENGTH = 60 };

static class_info *classes_by_kind[KIND_LIMIT];

static class_info **class_entry(NevercHandle handle) {
  return &classes_by_kind[(uint16_t)handle.Seal % KIND_LIMIT];
}

[[gnu::noinline]] static class_info *learn_class(NevercHandle handle) {
  NevercName kind = NULL;
  if (core->GetHandleKind(handle, &kind) != NEVERC_STATUS_OK)
    return (class_info *)raise_last_error();
  class_info *const *each = class_infos;
  while (strcmp((*each)->handle_type, kind) != 0)
    each++;
  return class_type(*each) ? (*class_entry(handle) = *each) : NULL;
}

// Most objects are dropped within a turn of a loop. Each class keeps its recent objects, and
// reuses one that nothing else refers to, which saves freeing one and making one.
static handle_object *blank_object(class_info *info) {
  PyObject **object = &info->recent[info->turn++ % RECENT_OBJECTS];
  if (!*object || Py_REFCNT(*object) > 1 || !Py_IS_TYPE(*object, info->type))
    Py_XSETREF(*object, (PyObject *)PyObject_New(handle_object, info->type));
  return (handle_object *)Py_XNewRef(*object);
}

PyObject *wrap_handle(NevercHandle handle) {
  if (NEVERC_IS_NULL(handle))
    Py_RETURN_NONE;
  class_info *info = *class_entry(handle) ?: learn_class(handle);
  handle_object *self = info ? blank_object(info) : NULL;
  if (self) {
    self->handle = handle;
    self->transaction_ended = false;
  }
  return (PyObject *)self;
}

static void release_object(PyObject *self) {
  Py_DECREF(Py_TYPE(self));
  PyObject_Free(self);
}

static const class_info *root_class(PyObject *self) {
  const class_info *info = *class_entry(handle_of(self));
  while (info->base)
    info = info->base;
  return info;
}

static PyObject *compare_objects(PyObject *self, PyObject *other, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) || !PyObject_TypeCheck(other, &object_type))
    Py_RETURN_NOTIMPLEMENTED;
  bool same =
      NEVERC_SAME(handle_of(self), handle_of(other)) && root_class(self) == root_class(other);
  return PyBool_FromLong(same == (operation == Py_EQ));
}

static Py_hash_t hash_object(PyObject *self) {
  return _Py_HashPointer((void *)handle_of(self).Object);
}

static const slot_info *text_slot(PyObject *self) {
  const class_info *info = *class_entry(handle_of(self));
  while (info && !info->str)
    info = info->base;
  return info ? info->str : NULL;
}

// For an object that has no text of its own.
static PyObject *describe(PyObject *self) {
  return sdk_call("_descriptions", "describe", "(Oi)", self,
                  ((handle_object *)self)->transaction_ended);
}

static PyObject *text_or_description(PyObject *self) {
  OWNED PyObject *text = text_slot(self) ? PyObject_Str(self) : PyUnicode_New(0, 0);
  return text && !PyUnicode_GET_LENGTH(text) ? describe(self) : Py_XNewRef(text);
}

static PyObject *object_repr(PyObject *self) {
  OWNED PyObject *name = PyType_GetName(Py_TYPE(self));
  NevercStatus status = core->CheckHandle(handle_of(self));
  if (status != NEVERC_STATUS_OK)
    return PyUnicode_FromFormat("<%S, %s>", name,
                                status == NEVERC_STATUS_ERASED_HANDLE ? "erased" : "expired");
  OWNED PyObject *text = text_or_description(self);
  OWNED PyObject *words = text ? PyUnicode_Split(text, NULL, -1) : NULL;
  OWNED PyObject *line = words ? PyUnicode_Join(NULL, words) : NULL;
  OWNED PyObject *start = line ? PyUnicode_Substring(line, 0, REPR_LENGTH) : NULL;
  if (!start)
    return NULL;
  return PyUnicode_FromFormat("<%S %U%s>", name, start,
                              PyUnicode_GET_LENGTH(line) > REPR_LENGTH ? "..." : "");
}

static PyObject *object_str(PyObject *self) {
  const slot_info *slot = text_slot(self);
  if (slot)
    return call_method(slot, self, NULL, 0, NULL);
  return core->CheckHandle(handle_of(self)) == NEVERC_STATUS_OK ? describe(self)
                                                                : object_repr(self);
}

static PyObject *call_object(PyObject *self, PyObject *arguments, PyObject *keywords) {
  if (keywords && PyDict_GET_SIZE(keywords))
    return PyErr_Format(PyExc_TypeError, "%R takes no keyword arguments", self);
  // Assigning `__class__` can bring any object here.
  const slot_info *slot = (*class_entry(handle_of(self)))->call;
  if (!slot)
    return PyErr_Format(PyExc_TypeError, "%R is not callable", self);
  return call_method(slot, self, PySequence_Fast_ITEMS(arguments), PyTuple_GET_SIZE(arguments),
                     NULL);
}

PyTypeObject object_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "neverc_plugin.objects.Object",
    .tp_basicsize = sizeof(handle_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_doc = "A checked reference to something in the compiler.",
    .tp_richcompare = compare_objects,
    .tp_hash = hash_object,
    .tp_repr = object_repr,
    .tp_str = object_str,
};

PyTypeObject *class_type(class_info *info) {
  if (info->type)
    return info->type;
  PyTypeObject *base = info->base ? class_type(info->base) : &object_type;
  PyType_Slot slots[] = {
      {Py_tp_doc, (void *)info->doc},
      {Py_tp_getset, info->properties},
      {Py_tp_methods, info->methods},
      {Py_tp_dealloc, (void *)release_object},
      {Py_tp_getattro, (void *)attribute_reader(info)},
      {info->call ? Py_tp_call : 0, (void *)call_object},
      {},
  };
  PyType_Spec spec = {info->name, sizeof(handle_object), 0, object_type.tp_flags, slots};
  spec.flags &= Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyObject *type = base ? PyType_FromSpecWithBases(&spec, (PyObject *)base) : NULL;
  if (type && add_conveniences((PyTypeObject *)type, info->conveniences))
    info->type = (PyTypeObject *)type;
  return info->type;
}

PyObject *enter_transaction(PyObject *self, [[maybe_unused]] PyObject *unused) {
  return Py_NewRef(self);
}

PyObject *exit_transaction(PyObject *self, PyObject *exception) {
  if (!((handle_object *)self)->transaction_ended) {
    bool failed = PyTuple_GET_SIZE(exception) && PyTuple_GET_ITEM(exception, 0) != Py_None;
    OWNED PyObject *result = PyObject_CallMethod(self, failed ? "rollback" : "commit", NULL);
    if (!result)
      return NULL;
  }
  Py_RETURN_NONE;
}
