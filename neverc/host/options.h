// The plugins' command-line options.
#pragma once

#include "host/results.h"

#include <glib.h>

// Parsing: reset, offer each argument that is not the value of a compiler option, then finish.
// It can be done again after a plugin has edited the arguments.
void options_reset(void);
// Returns how many of the arguments make up a plugin option, 0 if the first is none. A bad value
// is reported, and makes options_finish fail.
size_t options_take(const char *const *arguments, size_t count);
// Takes what follows `-fplugin-arg-`: a plugin's ID, a dash, and an option that needs no dashes of
// its own. Its values follow `=`, with commas between them. False if no plugin has the ID.
bool options_take_addressed(const char *text);
// Checks `required`, `conflicts` and `requires`. Leave it out for --help and the like.
bool options_finish(void);

// The plugin option that an unknown argument is most likely a misspelling of, or null.
const char *options_suggest(const char *argument);
// Lists each plugin's options under its name, on standard output.
void options_print_help(void);
void options_hash(GChecksum *checksum);
struct plugin;
void options_hash_of_plugin(const struct plugin *owner, GChecksum *checksum);

NevercStatus plugin_option_values(const char *spelling, const GPtrArray **values);
NevercStatus plugin_option_value(const char *spelling, NevercVariant *value);
