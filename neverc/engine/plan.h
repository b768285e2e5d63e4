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
  bool links, assembles;
};

struct planned_input {
  char *path; // NULL ends a vector.
  const char *language;
  const char *steps[8]; // Ends with NULL.
};

// The caller owns the strings.
struct planned_toolchain {
  char *sysroot, *resource_folder, *linker;
  char **library_paths, **program_paths;
};

// arguments[0] is the path of the compiler. Options such as --version are answered here, and errors
// are printed unless the plan is quiet. `linker` is the program that link commands name, which is
// taken to be LLD; with NULL, Clang looks for one.
struct plan *engine_plan(const char *const *arguments, size_t count, const char *linker,
                         bool quiet);
// Completes the file of -MJ, and leaves the scratch files alone.
void engine_plan_free(struct plan *plan);
bool engine_plan_failed(const struct plan *plan);
const char *engine_plan_target(const struct plan *plan);
struct planned_toolchain engine_plan_toolchain(const struct plan *plan);
// Where Clang looks for libraries and start-up files. The caller owns the vector.
char **engine_plan_library_paths(const struct plan *plan);
// What chooses among a library's variants: the triple, the processor and the ABI, as options on one
// line. The caller owns it.
char *engine_plan_library_flags(const struct plan *plan);
struct planned_input *engine_plan_inputs(const struct plan *plan);

size_t engine_plan_command_count(const struct plan *plan);
struct planned_command engine_plan_command(const struct plan *plan, size_t index);

// The files that carry results from one command to the next. They exist already.
char **engine_plan_scratch_files(const struct plan *plan);

// Whether -x takes this name.
bool engine_is_language(const char *name);

// The full form of a triple, or the default target for NULL. The caller owns it.
char *engine_normal_target(const char *triple);

G_END_DECLS
