// The options for reports, baselines and fixes. The calls come in this order.
#pragma once

#include <stdbool.h>

bool is_finding_option(const char *argument);
// Returns whether the argument was one of them.
bool finding_options_take(const char *argument);
void finding_options_print_help(void);

// Checks the options and loads the saved fixes. Unless the plugins are `ready`, it gives false.
bool finding_options_prepare(bool ready);
// Whether there are saved fixes, which are work enough without an input.
bool finding_options_have_saved_fixes(void);

// Each does nothing unless it was asked for, and reports its own errors.
bool finding_options_deliver_fixes(void);
bool finding_options_write_sarif(bool succeeded);
