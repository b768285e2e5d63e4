// Python's values as the ABI's.
#include "python/internal.h"

// What is being converted, for errors.
typedef struct place {
  const char *owner, *name;
} place;

static bool from_python(place where, type_info *type, PyObject *object, void *value);

static bool refuse(PyObject *error, place where, const char *expected, PyObject *object) {
  PyErr_Format(error, "%s: argument '%s': expected %s, got %.80R", where.owner, where.name,
               expected, object);
  return false;
}

static bool wrong_type(place where, const char *expected, PyObject *object) {
  return refuse(PyExc_TypeError, where, expected, object);
}

static void *allocate(size_t size) {
  void *memory = NULL;
  return core->Allocate(size, &memory) == NEVERC_STATUS_OK ? memory : raise_last_error();
}

static bool copy_array(const void *data, size_t size, any_list *array) {
  void *copy = allocate(size + 1);
  if (copy)
    *array = (any_list){memcpy(copy, data, size), size};
  return copy != NULL;
}

static bool bytes_from_python(place where, PyObject *object, any_list *array) {
  Py_buffer view;
  if (!PyObject_CheckBuffer(object))
    return wrong_type(where, "bytes", object);
  if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) < 0)
    return false;
  bool copied = copy_array(view.buf, view.len, array);
  PyBuffer_Release(&view);
  return copied;
}

static bool text_from_python(place where, PyObject *object, any_list *array) {
  if (PyBytes_Check(object))
    return bytes_from_python(where, object, array);
  if (!PyUnicode_Check(object))
    return wrong_type(where, "a string", object);
  if (PyUnicode_IS_ASCII(object))
    return copy_array(PyUnicode_DATA(object), PyUnicode_GET_LENGTH(object), array);
  OWNED PyObject *bytes = PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape");
  return bytes && bytes_from_python(where, bytes, array);
}

static bool string_from_python(place where, type_tag tag, PyObject *object, const char **string) {
  OWNED PyObject *plain = Py_NewRef(object);
  if (tag == TYPE_PATH && PyObject_HasAttrString(object, "__fspath__"))
    Py_SETREF(plain, PyOS_FSPath(object));
  else if (tag == TYPE_PHASE && PyObject_HasAttrString(object, "phase_name"))
    Py_SETREF(plain, PyObject_GetAttrString(object, "phase_name"));
  else if (tag == TYPE_PHASE && !PyUnicode_Check(object))
    return wrong_type(where, "a phase from neverc_plugin.phases", object);
  any_list text = {};
  if (!plain || !text_from_python(where, plain, &text))
    return false;
  *string = text.items;
  return strlen(*string) == text.count ||
         refuse(PyExc_ValueError, where, "a string without NUL", object);
}

static bool int_to_bytes(place where, PyObject *object, void *bytes, size_t size, bool is_signed) {
  if (!PyIndex_Check(object))
    return wrong_type(where, "an integer", object);
  OWNED PyObject *number = PyNumber_Index(object);
  if (!number)
    return false;
  if (_PyLong_AsByteArray((PyLongObject *)number, bytes, size, true, is_signed) == 0)
    return true;
  PyErr_Clear();
  char expected[64];
  (void)snprintf(expected, sizeof expected, "%s %zu-bit integer",
                 is_signed ? "a signed" : "an unsigned", size * CHAR_BIT);
  return refuse(PyExc_ValueError, where, expected, object);
}

static bool integer_from_python(place where, PyObject *object, NevercInteger *value) {
  size_t count = PyLong_Check(object) ? (_PyLong_NumBits(object) / 64) + 1 : 2;
  uint64_t *words = allocate(count * sizeof *words);
  *value = (NevercInteger){words, count};
  return words && int_to_bytes(where, object, words, count * sizeof *words, true);
}

static bool real_from_python(place where, PyObject *object, double *value) {
  if (!PyFloat_Check(object) && !PyLong_Check(object))
    return wrong_type(where, "a number", object);
  *value = PyFloat_AsDouble(object);
  return !PyErr_Occurred();
}

static bool variant_from_python(place where, PyObject *object, NevercVariant *value) {
  if (object == Py_None)
    *value = (NevercVariant){};
  else if (PyBool_Check(object))
    *value = (NevercVariant){NEVERC_VARIANT_BOOL, .Bool = object == Py_True};
  else if (PyFloat_Check(object))
    *value = (NevercVariant){NEVERC_VARIANT_REAL, .Real = PyFloat_AS_DOUBLE(object)};
  else if (PyObject_TypeCheck(object, &object_type))
    *value = (NevercVariant){NEVERC_VARIANT_HANDLE, .Handle = handle_of(object)};
  else if (PyLong_Check(object)) {
    value->Kind = NEVERC_VARIANT_INTEGER;
    return integer_from_python(where, object, &value->Integer);
  } else {
    value->Kind = NEVERC_VARIANT_TEXT;
    return text_from_python(where, object, (any_list *)&value->Text);
  }
  return true;
}

static bool converts(const slot_info *converter, PyObject *object) {
  switch (converter->inputs.items[0].type->tag) {
  case TYPE_BOOL: return PyBool_Check(object);
  case TYPE_SIGNED:
  case TYPE_UNSIGNED:
  case TYPE_INTEGER: return PyLong_Check(object);
  case TYPE_REAL: return PyFloat_Check(object);
  case TYPE_BYTES: return PyObject_CheckBuffer(object);
  case TYPE_LIST: return PyList_Check(object) || PyTuple_Check(object);
  case TYPE_RECORD: return PyTuple_Check(object);
  default: return PyUnicode_Check(object);
  }
}

// An object of another class goes through, so that the host's error names both kinds.
static bool handle_from_python(place where, const class_info *wanted, PyObject *object,
                               NevercHandle *handle) {
  if (PyObject_TypeCheck(object, &object_type)) {
    *handle = handle_of(object);
    return true;
  }
  if (!wanted)
    return wrong_type(where, "one of the compiler's objects", object);
  for (const slot_info *const *each = wanted->converters; *each; each++)
    if (converts(*each, object))
      return call_converter(*each, object, handle);
  return wrong_type(where, strrchr(wanted->name, '.') + 1, object);
}

// The items of an iterable or a dictionary. Anything else, and a string, stands for a list of one.
static PyObject *items_of(PyObject *object) {
  if (PyDict_Check(object)) {
    OWNED PyObject *pairs = PyDict_Items(object);
    return pairs ? PyList_AsTuple(pairs) : NULL;
  }
  bool iterable = Py_TYPE(object)->tp_iter || PySequence_Check(object);
  bool single = !iterable || PyUnicode_Check(object) || PyBytes_Check(object);
  return single ? PyTuple_Pack(1, object) : PySequence_Tuple(object);
}

static bool list_from_python(place where, type_info *item, PyObject *object, any_list *list) {
  OWNED PyObject *objects = items_of(object);
  size_t count = objects ? PyTuple_GET_SIZE(objects) : 0;
  char *items = objects ? allocate(count * item->size) : NULL;
  *list = (any_list){items, count};
  for (size_t i = 0; items && i < count; i++)
    if (!from_python(where, item, PyTuple_GET_ITEM(objects, i), items + (i * item->size)))
      return false;
  return items != NULL;
}

static bool choice_from_python(place where, const choice_info *choices, PyObject *object,
                               uint32_t *value) {
  for (const choice_info *each = choices; PyUnicode_Check(object) && each->name; each++)
    if (PyUnicode_CompareWithASCIIString(object, each->name) == 0) {
      *value |= each->value;
      return true;
    }
  PyObject *expected = PyUnicode_FromString("one of");
  for (const choice_info *each = choices; each->name; each++)
    PyUnicode_AppendAndDel(&expected,
                           PyUnicode_FromFormat("%s '%s'", each == choices ? "" : ",", each->name));
  if (expected)
    refuse(PyExc_ValueError, where, PyUnicode_AsUTF8(expected), object);
  Py_XDECREF(expected);
  return false;
}

static bool flags_from_python(place where, const choice_info *choices, PyObject *object,
                              uint32_t *value) {
  OWNED PyObject *names = items_of(object);
  for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++)
    if (!choice_from_python(where, choices, PyTuple_GET_ITEM(names, i), value))
      return false;
  return names != NULL;
}

const member_info *find_member(const char *owner, member_list members, PyObject *name) {
  for (size_t i = 0; PyUnicode_Check(name) && i < members.count; i++)
    if (PyUnicode_CompareWithASCIIString(name, members.items[i].name) == 0)
      return &members.items[i];
  PyObject *known = PyUnicode_FromString(members.count ? "" : "none");
  for (size_t i = 0; i < members.count; i++)
    PyUnicode_AppendAndDel(&known,
                           PyUnicode_FromFormat("%s%s", i ? ", " : "", members.items[i].name));
  if (known)
    PyErr_Format(PyExc_TypeError, "%s: there is no argument %R; it takes: %U", owner, name, known);
  Py_XDECREF(known);
  return NULL;
}

// A dictionary gives fields by name, a tuple or list in order, and anything else the first one.
bool record_from_python(type_info *type, PyObject *object, void *record) {
  const char *owner = type->name + strlen("Neverc");
  member_list members = type->members;
  PyObject *given[MAX_MEMBERS] = {};
  bool by_name = PyDict_Check(object);
  bool several = by_name || PyTuple_Check(object) || PyList_Check(object);
  OWNED PyObject *items = several ? items_of(object) : PyTuple_Pack(1, object);
  if (!items)
    return false;
  if ((size_t)PyTuple_GET_SIZE(items) > members.count) {
    PyErr_Format(PyExc_TypeError, "%s has %zu fields, too few for %.80R", owner, members.count,
                 object);
    return false;
  }
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(items); i++) {
    PyObject *item = PyTuple_GET_ITEM(items, i);
    const member_info *member =
        by_name ? find_member(owner, members, PyTuple_GET_ITEM(item, 0)) : &members.items[i];
    if (!member)
      return false;
    given[member - members.items] = by_name ? PyTuple_GET_ITEM(item, 1) : item;
  }
  if (type->is_descriptor)
    *(size_t *)record = type->size;
  for (size_t i = 0; i < members.count; i++)
    if (!store_member(owner, &members.items[i], given[i], record))
      return false;
  return true;
}

static bool from_python(place where, type_info *type, PyObject *object, void *value) {
  switch (type->tag) {
  case TYPE_BOOL:
    *(bool *)value = PyLong_Check(object) && PyObject_IsTrue(object) > 0;
    return PyLong_Check(object) || wrong_type(where, "True or False", object);
  case TYPE_SIGNED: return int_to_bytes(where, object, value, type->size, true);
  case TYPE_UNSIGNED:
  case TYPE_POINTER: return int_to_bytes(where, object, value, type->size, false);
  case TYPE_REAL: return real_from_python(where, object, value);
  case TYPE_STRING:
  case TYPE_NAME:
  case TYPE_PHASE:
  case TYPE_PATH: return string_from_python(where, type->tag, object, (const char **)value);
  case TYPE_BYTES: return bytes_from_python(where, object, value);
  case TYPE_TEXT: return text_from_python(where, object, value);
  case TYPE_INTEGER: return integer_from_python(where, object, value);
  case TYPE_VARIANT: return variant_from_python(where, object, value);
  case TYPE_HANDLE:
  case TYPE_ANY: return handle_from_python(where, type->python_class, object, value);
  case TYPE_LIST: return list_from_python(where, type->item, object, value);
  case TYPE_ENUM: return choice_from_python(where, type->choices, object, value);
  case TYPE_FLAGS: return flags_from_python(where, type->choices, object, value);
  case TYPE_RECORD: return record_from_python(type, object, value);
  case TYPE_CALLBACK: break;
  }
  Py_UNREACHABLE();
}

static bool store_callback(const member_info *member, PyObject *object, char *record) {
  OWNED PyObject *names = PyList_New(0);
  member_list inputs = member->type->members;
  for (size_t i = 0; names && i < inputs.count; i++) {
    OWNED PyObject *name =
        PyUnicode_FromFormat("%s%s", inputs.items[i].spread ? "*" : "", inputs.items[i].name);
    if (!name || PyList_Append(names, name) < 0)
      return false;
  }
  OWNED PyObject *checked = sdk_call("_callables", "check_signature", "(OO)", object, names);
  *(void (**)(void))(record + member->offset) = member->type->trampoline;
  return checked &&
         bind_callback((void **)(record + member->user_data), member->type, object, false);
}

bool store_member(const char *owner, const member_info *member, PyObject *object, void *record) {
  void *value = (char *)record + member->offset;
  if ((!object || object == Py_None) && (member->optional || member->has_default)) {
    if (member->has_default)
      memcpy(value, &member->preset, member->type->size);
    return true;
  }
  if (!object) {
    PyErr_Format(PyExc_TypeError, "%s: the argument '%s' is missing", owner, member->name);
    return false;
  }
  if (member->type->tag == TYPE_CALLBACK)
    return store_callback(member, object, record);
  return from_python((place){owner, member->name}, member->type, object, value);
}
