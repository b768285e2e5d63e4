// Clang's option tables and the syntax of its argument files.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

enum option_set { OPTIONS_DRIVER, OPTIONS_COMPILER, OPTIONS_ASSEMBLER };

#define OPTION_INPUT "<input>"
#define OPTION_UNKNOWN "<unknown>"
#define OPTION_INCOMPLETE "<incomplete>" // Its value is missing.

struct parsed_option {
  char *name;    // The canonical spelling, such as "-o" for --output, or one of the above.
  char **values; // Ends with NULL.
  size_t span;   // How many arguments the option and its values take.
  size_t first;  // The index of the first of them. The engine leaves it 0.
};

// Parses the option that starts at arguments[0]. The caller owns the strings.
struct parsed_option engine_parse_option(const char *const *arguments, size_t count,
                                         enum option_set set);

enum argument_syntax { SYNTAX_POSIX, SYNTAX_WINDOWS, SYNTAX_CONFIGURATION };

// Splits a file's bytes into arguments. Returns NULL for broken UTF-16.
char **engine_split_arguments(const char *bytes, size_t size, enum argument_syntax syntax);

G_END_DECLS
