// Tokens as plugins see them.
#pragma once

#include "engine/tokens.h"
#include "slots/prep.h"

// Adds handles for the tokens, which last until the callback returns.
void tokens_list(const GArray *tokens, token_list *list);

// Fires prep.token. Returns the tokens that an editor has put in its place, or null.
GArray *tokens_fire(const pp_token *lexed);
