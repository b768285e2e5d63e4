// --split-compile: one unit is optimised and compiled in parts, on several threads.
#pragma once

bool is_split_option(const char *argument);
// Returns whether the argument is one.
bool split_take_option(const char *argument);
void split_print_help(void);
