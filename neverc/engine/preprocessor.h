// The preprocessor of the current task's translation unit, and the events that it reports.
#pragma once

#include "engine/tokens.h"

G_BEGIN_DECLS

// A clang::MacroInfo, and the arguments of one use.
typedef struct pp_macro pp_macro;
typedef struct pp_arguments pp_arguments;

typedef struct macro_facts {
  raw_location location;
  bool is_function_like, is_variadic, is_builtin;
  unsigned parameter_count, token_count;
} macro_facts;

typedef struct macro_use {
  pp_token name;
  raw_location end;
  const pp_macro *macro;
  // Null for an object-like macro.
  pp_arguments *arguments;
} macro_use;

typedef enum condition_value { CONDITION_NONE, CONDITION_FALSE, CONDITION_TRUE } condition_value;

typedef struct unit_facts {
  // IR and serialised trees are not source.
  bool is_source, is_preprocessed, is_assembly, is_parsed, is_precompiled_header;
} unit_facts;

// The hooks to install.
typedef struct prep_hooks {
  bool start, searches, opens, files, directives, macros, queries, tokens, comments, parser;
} prep_hooks;

bool engine_has_preprocessor(void);
// Reports a fatal error, after which the compiler includes nothing and says no more.
void engine_stop_unit(raw_location location, const char *message);
bool engine_unit_has_errors(void);

const pp_macro *engine_find_macro(const char *name, const char **interned_name);
// Adds the interned name of each macro that is or was defined.
void engine_macro_names(GPtrArray *names);
macro_facts engine_describe_macro(const pp_macro *macro);
bool engine_macro_is_predefined(const pp_macro *macro);
const char *engine_macro_parameter(const pp_macro *macro, unsigned index);
GArray *engine_macro_tokens(const pp_macro *macro);
GArray *engine_macro_argument(pp_arguments *arguments, unsigned index, bool expanded);

// False once the main file has been read to its end.
bool engine_is_reading_file(void);
// In prep_on_pragma: hides the pragma from the compiler, and has the tokens come next.
void engine_replace_pragma(const GArray *tokens);

// The engine calls the rest.

prep_hooks prep_on_unit(unit_facts facts);
void prep_on_start(GString *predefines);
// The token can be changed through engine_advance_token.
void prep_on_token(pp_token *token);
// Returns whether it has pushed tokens that replace the macro's own.
bool prep_on_macro_use(const macro_use *use);
void prep_on_macro_change(const char *name, const pp_macro *macro, bool is_defined);
bool prep_wants_feature_query(const char *builtin_macro);
// `tokens` are those after the name. Returns whether `value` replaces the compiler's answer.
bool prep_on_feature_query(const pp_token *name, const GArray *tokens, const pp_token *answer,
                           uint32_t *value);
// `rest` is the place after the word `pragma`.
void prep_on_pragma(raw_location location, raw_location rest);
void prep_on_conditional(raw_location directive, condition_value value);
void prep_on_skipped_range(raw_range range);
void prep_on_comment(raw_range range);

G_END_DECLS
