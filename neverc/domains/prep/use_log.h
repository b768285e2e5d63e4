// What --editor-headers= learns while a unit is read: the uses of extensions, and of their names.
#pragma once

#include "domains/prep/expansion.h"

typedef struct logged_use {
  const char *name;
  raw_location location, end;
  // The value of __COUNTER__ there.
  unsigned counter;
  // Null if the keyword's word was an ordinary name there.
  GArray *text;
  // The tokens between the parentheses.
  GArray *arguments;
  // The uses that its text spells, by their location.
  GHashTable *nested;
} logged_use;

// Where an identifier was seen.
typedef struct logged_word {
  // How often it reached the parser from outside the text of pragmas and attributes.
  unsigned count;
  raw_location latest;
  // How often `::` followed it.
  unsigned scopes;
  bool is_called, is_queried;
  // A pragma's or an attribute's text or arguments mention it.
  bool is_used_apart;
  unsigned bare_attributes, attributes_with_arguments;
} logged_word;

// The first token of a file, and the value of __COUNTER__ before it.
typedef struct logged_start {
  raw_location location;
  unsigned counter;
} logged_start;

// These do nothing unless the unit gets a header.
bool use_log_is_kept(void);
void use_log_add(const expansion *use, phase_id phase);
void use_log_add_token(const pp_token *token);
void use_log_add_query(const GArray *tokens);
void use_log_add_predefines(const char *directives, size_t size);

// The uses of macros and keywords that an editor's preprocessor meets, in order.
const GPtrArray *use_log_uses(void);
// Adds the use's text, with that of its nested uses worked in.
void use_log_flatten(const logged_use *use, GArray *tokens);
logged_word use_log_word(const char *word);
// That of the file which holds this place, or null if it has only directives.
const logged_start *use_log_start(raw_location location);
const char *use_log_predefines(void);
// Whether the place is in the text of a pragma or an attribute, which no macro can put there.
bool use_log_is_apart(raw_location location);
