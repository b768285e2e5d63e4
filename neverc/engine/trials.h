// A compile that no plugin sees and that writes nothing, with some files' text given in memory.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct trial_file {
  const char *path;
  const GString *text;
} trial_file;

// The path is absolute and interned, or NULL for no place.
typedef struct trial_place {
  const char *path;
  uint32_t offset, line, column;
} trial_place;

typedef struct trial_error {
  unsigned id;
  const char *message; // Interned.
  trial_place place;
} trial_error;

// A function or variable with external linkage that the unit defines or uses.
typedef struct trial_symbol {
  const char *name; // Interned.
  trial_place place;
  bool is_defined;
  // It may be missing or defined twice: it is weak or inline, or the C library has it.
  bool is_optional;
} trial_symbol;

typedef struct trial {
  const char *directory;
  // Those of -cc1, up to a NULL.
  const char *const *arguments;
  const trial_file *files;
  size_t file_count;
  bool generates_code;
  // The results are added to these. `symbols` may be NULL.
  GArray *errors, *symbols;
} trial;

void engine_run_trial(const trial *self);

struct compiler;
// The files that a finished compile has read, apart from system headers, or NULL if it cannot tell.
// The caller owns them.
char **engine_compiler_user_files(struct compiler *self);

G_END_DECLS
