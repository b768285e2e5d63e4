// The linker's command line, and the inputs on it.
#pragma once

#include "domains/link/state.h"

// Fills `line` from `options`.
void link_list_inputs(link_state *link);

// The arguments as they stand, ending with null. The strings stay the link's.
GPtrArray *link_command_line(const link_state *link);

// Empty if the input cannot be read.
GBytes *link_input_bytes(link_input *input);
// Fails if the input's archive has several members of its name, so that its bytes are uncertain.
NevercStatus link_require_unambiguous(const link_input *input);
const char *link_input_kind(link_input *input);

// Has the linker read `bytes`, which the link takes, under the input's name.
void link_substitute(link_input *input, GBytes *bytes);

// Where an input is in `line`. Null stands for the place for added inputs.
size_t link_position(const link_state *link, const link_input *input);
NevercStatus link_require_listed(const link_input *input, const char *argument);
