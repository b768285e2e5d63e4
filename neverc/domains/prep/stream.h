// The tokens on their way from the preprocessor to the parser.
#pragma once

#include "engine/tokens.h"

// Pushes back a token that plugins have seen, so that it comes next and is not shown again.
void stream_push_again(const pp_token *token);
