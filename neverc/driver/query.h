// --query: printing the matches of patterns, as grep prints lines.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Takes the option out of a GArray of struct argument, and adds what it implies. It comes before
// the plugins are loaded, and reports its own errors.
bool query_take_options(GArray *arguments);
bool is_query_option(const char *argument);
