// What the host knows of the Python bridge, a shared object that it opens for the first .py plugin.
#pragma once

#include "neverc/core/core.h"

typedef struct bridge_settings {
  const NevercCoreAPI *core;
  // The folder above the compiler's own.
  const char *prefix;
  // A virtual environment that plugins may import from, or null.
  const char *environment;
  // Whether `print` must go to standard error.
  bool stdout_reserved;
  // Whether an uncaught exception opens the debugger.
  bool debug;
  // For caches: what a plugin is about to do without a slot, and the traits of a module's code. The
  // host finds out the same of a native plugin from its imports.
  NevercStatus (*note_read)(const char *path), (*note_write)(const char *path);
  NevercStatus (*note_unseen)(const char *input);
  void (*note_print)(void);
  void (*note_code)(const char *file, unsigned traits);
} bridge_settings;

// Failures are explained through CORE.Fail.
typedef struct bridge_api {
  // Imports a module by its name, and gives its file in a string to free().
  NevercStatus (*find)(const char *name, char **file);
  // The source is such a name, or the absolute path of a script, or of a package with a final `/`.
  NevercStatus (*load)(const char *source, const NevercPluginDescriptor **descriptor);
  // Raises KeyboardInterrupt in the callbacks that are running. Safe in a signal handler.
  void (*interrupt)(void);
  // Calls `wait` with the GIL released, if this thread holds it.
  void (*wait_outside)(void (*wait)(void));
  // Does what Python does at exit, and releases the plugins. The interpreter is never finalised.
  NevercStatus (*finish)(void);
} bridge_api;

__attribute__((visibility("default"))) NevercStatus
neverc_open_bridge(const bridge_settings *settings, const bridge_api **api);
