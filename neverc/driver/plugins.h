// The part of the command line that belongs to the plugin system.
#pragma once

#include <glib.h>

// Loads and activates the plugins that `arguments` names.
bool plugins_load(const GArray *arguments);

// Hands the plugins their options, and returns the arguments that are the compiler's. Sets `valid`
// to false after an error. With `complete`, required options have to be there.
GArray *plugins_take_options(const GArray *arguments, bool complete, bool *valid);

// Answers --list-phases and --list-interfaces, if `options` has either.
bool plugins_answer_listing(const GArray *options);

// What --help adds to Clang's text.
void plugins_print_help(void);

// Fails, saying why, if the options ask for a plugin of Clang's or LLVM's own kind.
bool plugins_refuse_cxx_plugins(const GArray *options);
