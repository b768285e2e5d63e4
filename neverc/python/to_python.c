// The ABI's values as Python's.
#include "python/internal.h"

enum { NAME_CACHE_BITS = 12 };

bool is_absent(const void *value, size_t size) {
  static const char zeros[MAX_ARGUMENT_BYTES];
  return memcmp(value, zeros, size) == 0;
}

static PyObject *text_to_python(const char *text, size_t size) {
  return PyUnicode_DecodeUTF8(text ?: "", (Py_ssize_t)size, "surrogateescape");
}

typedef struct cached_name {
  const char *name;
  PyObject *string;
} cached_name;

[[gnu::noinline]] static PyObject *learn_name(const char *name, cached_name *entry) {
  PyObject *string = text_to_python(name, strlen(name));
  if (!string)
    return NULL;
  PyUnicode_InternInPlace(&string);
  Py_XSETREF(entry->string, string);
  entry->name = name;
  return Py_NewRef(string);
}

// A name's address identifies it, since it lives as long as the process.
PyObject *name_to_python(const char *name) {
  static cached_name cache[1 << NAME_CACHE_BITS];
  if (!name)
    Py_RETURN_NONE;
  cached_name *entry = &cache[((uintptr_t)name * 0x9e3779b97f4a7c15U) >> (64 - NAME_CACHE_BITS)];
  return entry->name == name ? Py_NewRef(entry->string) : learn_name(name, entry);
}

static PyObject *phase_to_python(const char *name) {
  static PyObject *by_name;
  if (!by_name && !(by_name = sdk_attribute("phases", "_BY_NAME")))
    return NULL;
  OWNED PyObject *key = name_to_python(name);
  return key ? PyObject_GetItem(by_name, key) : NULL;
}

static PyObject *bytes_to_int(const void *bytes, size_t size, bool is_signed) {
  return _PyLong_FromByteArray(bytes, size, true, is_signed);
}

static PyObject *integer_to_python(const NevercInteger *value) {
  if (value->Count == 1)
    return PyLong_FromLongLong((long long)value->Words[0]);
  if (!value->Count)
    Py_RETURN_NONE;
  return bytes_to_int(value->Words, value->Count * sizeof *value->Words, true);
}

static PyObject *variant_to_python(const NevercVariant *value) {
  switch (value->Kind) {
  case NEVERC_VARIANT_BOOL: return PyBool_FromLong(value->Bool);
  case NEVERC_VARIANT_INTEGER: return integer_to_python(&value->Integer);
  case NEVERC_VARIANT_REAL: return PyFloat_FromDouble(value->Real);
  case NEVERC_VARIANT_TEXT: return text_to_python(value->Text.Data, value->Text.Size);
  case NEVERC_VARIANT_HANDLE: return wrap_handle(value->Handle);
  default: Py_RETURN_NONE;
  }
}

static PyObject *list_to_python(type_info *item, const any_list *list) {
  if (item->tag == TYPE_HANDLE)
    return make_collection(list->items, list->count);
  OWNED PyObject *tuple = PyTuple_New((Py_ssize_t)list->count);
  for (size_t i = 0; tuple && i < list->count; i++) {
    PyObject *object = to_python(item, (const char *)list->items + (i * item->size), false);
    if (!object)
      return NULL;
    PyTuple_SET_ITEM(tuple, i, object);
  }
  return Py_XNewRef(tuple);
}

static PyObject *choice_to_python(const choice_info *choices, uint32_t value) {
  while (choices->name && choices->value != value)
    choices++;
  return name_to_python(choices->name);
}

static PyObject *flags_to_python(const choice_info *choices, uint32_t value) {
  OWNED PyObject *names = PyList_New(0);
  for (; names && choices->name; choices++) {
    if (!choices->value || (value & choices->value) != choices->value)
      continue;
    OWNED PyObject *name = name_to_python(choices->name);
    if (!name || PyList_Append(names, name) < 0)
      return NULL;
  }
  return names ? PyList_AsTuple(names) : NULL;
}

PyTypeObject *record_type(type_info *type) {
  if (type->tuple_type)
    return type->tuple_type;
  PyStructSequence_Field fields[MAX_MEMBERS + 1] = {};
  for (size_t i = 0; i < type->members.count; i++)
    fields[i].name = type->members.items[i].name;
  PyStructSequence_Desc description = {"neverc_plugin.objects.Record", NULL, fields,
                                       (int)type->members.count};
  PyObject *created = (PyObject *)PyStructSequence_NewType(&description);
  // Renaming it afterwards keeps the module's name out of its repr.
  OWNED PyObject *name = PyUnicode_FromString(type->name + strlen("Neverc"));
  if (created && name && PyObject_SetAttrString(created, "__name__", name) == 0 &&
      PyObject_SetAttrString(created, "__qualname__", name) == 0)
    type->tuple_type = (PyTypeObject *)created;
  return type->tuple_type;
}

static PyObject *member_to_python(const member_info *member, const void *record) {
  return to_python(member->type, (const char *)record + member->offset, member->optional);
}

// Takes over the tuple, which may be null.
static PyObject *fill_tuple(PyObject *tuple, member_list members, const void *record) {
  for (size_t i = 0; tuple && i < members.count; i++) {
    PyObject *object = member_to_python(&members.items[i], record);
    if (object)
      PyTuple_SET_ITEM(tuple, i, object);
    else
      Py_CLEAR(tuple);
  }
  return tuple;
}

PyObject *members_to_python(member_list members, const void *record) {
  if (members.count > 1)
    return fill_tuple(PyTuple_New((Py_ssize_t)members.count), members, record);
  return members.count ? member_to_python(members.items, record) : Py_NewRef(Py_None);
}

static PyObject *record_to_python(type_info *type, const void *record) {
  PyTypeObject *named = record_type(type);
  return named ? fill_tuple(PyStructSequence_New(named), type->members, record) : NULL;
}

PyObject *to_python(type_info *type, const void *value, bool optional) {
  const any_list *array = value;
  const char *const *string = (const char *const *)value;
  bool nullable = type->tag == TYPE_BYTES || type->tag == TYPE_TEXT || type->tag == TYPE_RECORD;
  if (optional && nullable && is_absent(value, type->size))
    Py_RETURN_NONE;
  switch (type->tag) {
  case TYPE_BOOL: return PyBool_FromLong(*(const bool *)value);
  case TYPE_SIGNED: return bytes_to_int(value, type->size, true);
  case TYPE_UNSIGNED:
  case TYPE_POINTER:
  case TYPE_CALLBACK: return bytes_to_int(value, type->size, false);
  case TYPE_REAL: return PyFloat_FromDouble(*(const double *)value);
  case TYPE_STRING:
  case TYPE_PATH: return *string ? text_to_python(*string, strlen(*string)) : Py_NewRef(Py_None);
  case TYPE_NAME: return name_to_python(*string);
  case TYPE_PHASE: return phase_to_python(*string);
  case TYPE_BYTES: return PyBytes_FromStringAndSize(array->items, (Py_ssize_t)array->count);
  case TYPE_TEXT: return text_to_python(array->items, array->count);
  case TYPE_INTEGER: return integer_to_python(value);
  case TYPE_VARIANT: return variant_to_python(value);
  case TYPE_HANDLE:
  case TYPE_ANY: return wrap_handle(*(const NevercHandle *)value);
  case TYPE_LIST: return list_to_python(type->item, array);
  case TYPE_ENUM: return choice_to_python(type->choices, *(const uint32_t *)value);
  case TYPE_FLAGS: return flags_to_python(type->choices, *(const uint32_t *)value);
  case TYPE_RECORD: return record_to_python(type, value);
  }
  Py_UNREACHABLE();
}
