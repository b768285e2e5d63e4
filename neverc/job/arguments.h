// The command line, with response and configuration files expanded. Every argument remembers where
// it came from.
#pragma once

#include "job/options.h"

enum argument_origin {
  ORIGIN_COMMAND_LINE,
  ORIGIN_RESPONSE_FILE,
  ORIGIN_CONFIGURATION_FILE,
  ORIGIN_PLUGIN,
};

// The strings last as long as the process.
struct argument {
  const char *value;
  enum argument_origin origin;
  const char
      *source;     // The file, or the ID of the plugin that added it. Empty for the command line.
  size_t position; // Its number among the arguments of that source, from 1.
};

static inline struct argument *argument_at(const GArray *arguments, size_t index) {
  return &g_array_index(arguments, struct argument, index);
}

GArray *arguments_new(void);

// Each returns an array of struct argument without the program's name, or NULL after an error.
GArray *arguments_expand_response_files(int argc, char **argv);
GArray *arguments_add_configuration(const GArray *arguments);

// The files that those have read, or looked for in vain. The vector is not the caller's.
char **arguments_files_consulted(void);

// The values alone, followed by NULL.
const char **arguments_values(const GArray *arguments);

// An array of struct parsed_option.
GArray *arguments_parse(const GArray *arguments);

// A copy without the options that `unwanted` picks.
GArray *arguments_without(const GArray *arguments,
                          bool (*unwanted)(const struct parsed_option *option, const void *data),
                          const void *data);
