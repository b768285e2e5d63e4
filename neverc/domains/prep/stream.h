// The tokens on their way from the preprocessor to the parser.
#pragma once

#include "engine/tokens.h"

// Has a token come next that the plugins have seen already.
void stream_push_again(const pp_token *token);
