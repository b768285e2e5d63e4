// A command line as Clang's option table reads it.
#pragma once

#include "engine/options.h"

// Returns an array of struct parsed_option, whose spans add up to `count`.
GArray *options_parse(const char *const *arguments, size_t count, enum option_set set);
void option_clear(struct parsed_option *option);

bool option_is_named(const struct parsed_option *option, const void *name);

// Whether the option has the compiler print something about itself, as --version does.
bool option_is_question(const struct parsed_option *option);

bool options_have(const GArray *options, const char *name);
bool options_have_any(const GArray *options, const char *const *names);

// The value of the last option of this name, or NULL.
const char *options_value(const GArray *options, const char *name);

// The values of every option of this name, which stay owned by `options`.
GPtrArray *options_all_values(const GArray *options, const char *name);

static inline struct parsed_option *option_at(const GArray *options, size_t index) {
  return &g_array_index(options, struct parsed_option, index);
}
