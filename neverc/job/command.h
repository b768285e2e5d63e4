// Running another program, such as an outside linker or assembler.
#pragma once

#include "engine/plan.h"

bool command_run(const struct planned_command *command, int console);

// Says that a tool exited with this status. Returns false.
bool command_report_failure(int console, const char *tool, int status);

// Quotes an argument in the way that both a shell and a response file understand.
void command_append_quoted(GString *line, const char *argument);

// Ends the running program, so that it writes nothing more. Safe in a signal handler.
void command_stop(void);
