// Clang's driver, which turns a command line into commands.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

struct plan;

// The caller owns the vectors, which end with NULL.
struct planned_command {
  char **arguments; // The program comes first.
  char **inputs;
  char **outputs;
  bool links;
};

// arguments[0] is the path of the compiler. Options such as --version are answered here, and errors
// are printed unless the plan is quiet. `linker` is the program that link commands name, which is
// taken to be LLD; with NULL, Clang looks for one.
struct plan *engine_plan(const char *const *arguments, size_t count, const char *linker,
                         bool quiet);
bool engine_plan_failed(const struct plan *plan);
const char *engine_plan_target(const struct plan *plan);

size_t engine_plan_command_count(const struct plan *plan);
struct planned_command engine_plan_command(const struct plan *plan, size_t index);

// The files that carry results from one command to the next. They exist already.
char **engine_plan_scratch_files(const struct plan *plan);

G_END_DECLS
