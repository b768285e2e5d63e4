// What the loaded plugins may do to the program's code, and what they have declared about that.
#pragma once

#include "host/plugin.h"

bool ir_keeps_behaviour(const plugin *editor);
bool ir_wants_open_symbols(void);

// Whether a plugin that has not promised to keep behaviour may edit: at all; once LLVM has begun to
// optimise; or in a link.
bool ir_may_be_edited(void);
bool ir_may_be_edited_late(void);
bool ir_may_be_edited_in_link(void);
bool ir_may_be_edited_as_machine_code(void);
