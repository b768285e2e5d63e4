// The options for reports, baselines and fixes. The calls come in this order.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool is_finding_option(const char *argument);
// Returns whether the argument was one of them.
bool finding_options_take(const char *argument);
void finding_options_print_help(void);

// Checks the options and loads the saved fixes. Unless the plugins are `ready`, it gives false.
bool finding_options_prepare(bool ready);
struct project_options {
  // The file of --write-facts, which is empty for one beside each output, or NULL.
  const char *output;
  // The values of --facts-from=, or NULL.
  const GPtrArray *saved;
  // How much of the project the user says that the command has.
  enum { SCOPE_UNKNOWN, SCOPE_WHOLE, SCOPE_PART } scope;
};
struct project_options project_options(void);
// Whether there are saved fixes, which are work enough without an input.
bool finding_options_have_saved_fixes(void);

// Each does nothing unless it was asked for, and reports its own errors.
bool finding_options_deliver_fixes(void);
bool finding_options_write_sarif(bool succeeded);
