// What the host is told, for caches, of the things that plugins do without its slots.
#pragma once

#include <Python.h>

#include "python/bridge.h"

// False with an exception set.
bool audit_start(const bridge_settings *settings);
// _neverc.note_code(path, traits)
PyObject *audit_note_code(PyObject *module, PyObject *arguments);
