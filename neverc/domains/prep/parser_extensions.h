// Plugin keywords and attributes, as stages of the token stream.
#pragma once

#include "engine/tokens.h"
#include "host/phases.h"

typedef GHashTable keyword_table;
typedef struct attribute_reader attribute_reader;

// Makes the plugins' attributes known to Clang, once in the process.
void parser_declare_attributes(void);
// Clang ignores the namespace when __has_c_attribute asks for a plugin's "ns::x". Returns whether
// `value` corrects its answer.
bool parser_answer_attribute_query(const pp_token *tokens, size_t count, uint32_t *value);
// The unit is about to be read.
void parser_begin(void);

// Each is null if the unit has no use for it, and otherwise lasts as long as the task.
keyword_table *parser_keywords(void);
attribute_reader *parser_attribute_reader(void);

// Whether the word is a keyword, and at which phase it expands.
bool parser_keyword_phase(const char *word, phase_id *phase);
// If the token starts the use of a keyword: advances to its last token, pushes its expansion and
// returns true.
bool parser_take_keyword(keyword_table *keywords, pp_token *token);
// Whether the token is among the arguments of a plugin attribute, which the parser must not see.
bool parser_take_attribute_argument(attribute_reader *reader, const pp_token *token);

// The tokens between a pair of parentheses, read one at a time.
typedef struct parenthesized {
  GArray *tokens;
  unsigned depth;
} parenthesized;

typedef enum reading { READING_MORE, READING_DONE, READING_FAILED } reading;

// Takes the next token after the opening parenthesis. A failure stops the unit.
reading parser_read_argument(parenthesized *self, const pp_token *token, const pp_token *name);
