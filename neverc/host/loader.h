// Turns a file into a plugin descriptor. On failure the last error says why.
#pragma once

#include "python/bridge.h"

NevercStatus load_native_plugin(const char *path, const NevercPluginDescriptor **descriptor);
// See bridge_api for these two.
NevercStatus find_python_module(const char *name, char **file);
NevercStatus load_python_plugin(const char *source, const NevercPluginDescriptor **descriptor);

// What the interpreter starts with. The first Python plugin reads it.
extern bridge_settings python_settings;
// Null until a Python plugin has been loaded.
extern const bridge_api *_Atomic python_bridge;
