// --new-plugin, which starts a project from the templates of the SDK.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool new_plugin_requested(const GArray *arguments);
bool new_plugin_create(const GArray *arguments);
