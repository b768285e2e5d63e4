// Learning an ordinary macro from a plugin's uses, by finding their arguments in their text.
#pragma once

#include "domains/prep/use_log.h"

enum { MAX_TEMPLATE_PARAMETERS = 32 };

// A use as the spellings of its tokens.
typedef struct sample {
  const logged_use *use;
  GPtrArray *text, *whole;
  // `whole` between the commas at which the preprocessor splits it.
  GPtrArray *parts;
} sample;

sample *sample_new(const logged_use *use);
void sample_free(void *self);

typedef struct macro_template {
  GArray *pieces;
  // 0 if it takes any number of arguments.
  size_t arity;
  bool uses_arguments;
} macro_template;

// A macro that gives each of these samples its own text, or null. A single sample always has one.
// Names are made from arguments only if they must be, or if `prefers_pasting`.
macro_template *macro_template_learn(sample *const *samples, size_t count, bool prefers_pasting);
void macro_template_free(macro_template *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(macro_template, macro_template_free)

// Appends what follows the name in its #define.
void macro_template_print(const macro_template *self, GString *out);
