// Between tokens and text.
#pragma once

#include "engine/tokens.h"
#include "host/errors.h"
#include "neverc/base.h"

// The spellings, with a space wherever there was a gap or the tokens would run together.
GString *tokens_join(const pp_token *tokens, size_t count);

// 1 for a token that opens a bracket, -1 for one that closes it, and otherwise 0.
int token_nesting(token_kind kind);

// Adds the token arrays between the commas that are outside all brackets.
void tokens_split(const GArray *tokens, GPtrArray *parts);

static inline GPtrArray *token_arrays_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

static inline GArray *tokens_copy(const pp_token *tokens, size_t count) {
  return g_array_append_vals(token_array_new(), tokens, count);
}

// The joined text of each token array, for a slot's result or a callback's argument.
NevercText *token_arrays_text(const GPtrArray *arrays);

// Fails unless the compiler can take a text of this size.
NevercStatus token_text_check_size(NevercText text);

bool prep_is_identifier(const char *text, size_t length);
NevercStatus prep_check_identifier(const char *name);
