// Compiling one unit in parts. `engine_` functions are adapters; the others are the C side.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

G_BEGIN_DECLS

// An optimising compile to a little-endian ELF object.
typedef struct split_unit {
  LLVMModuleRef module;
  // Once this is set, it is the compile's output and the back end does not run.
  GBytes *object;
  bool stays_whole;
  // Whether LLVM has reported an error in a part.
  bool has_error;
} split_unit;

bool split_wanted(void);

typedef struct split_place {
  // A number that rises through each file, or 0 for a function that is not from the source.
  uint32_t position;
  uint32_t line;
} split_place;
// `source` is the front end's record of the unit.
split_place engine_split_place(const void *source, LLVMValueRef function);
// Between these two the thread knows what the cut takes from the source, beyond the IR.
void split_survey_begin(const void *source, LLVMModuleRef module);
void split_survey_end(void);
// All of that, for a key. It is empty outside a survey.
const char *split_survey_text(void);

// Stands in for the optimisation pipeline, through the three adapters below.
void split_optimize(split_unit *unit);
// Called when the back end is about to run.
void split_generate_code(split_unit *unit);

// These go on from where the pipeline stands, through the next pass of that class. NULL is its end.
void engine_split_run_passes(split_unit *unit, const char *last_pass);
void engine_split_skip_passes(split_unit *unit, const char *last_pass);
// Runs other passes in between, given as for `opt -passes`.
void engine_split_run_pipeline(split_unit *unit, const char *pipeline);

// What is done to a part: a stretch of the unit's pipeline, then perhaps the back end.
typedef struct split_stage {
  // The stretch begins after the first pass of this class. NULL means no optimisation.
  const char *after_pass;
  // NULL means the rest of the pipeline and the back end, so that the result is an object.
  // Otherwise it is bitcode.
  const char *last_pass;
  // Set if plugins' machine passes run, which rules out a second try. It calls the function on the
  // unit's thread, where LLVM's diagnostics are then reported.
  void (*call_back)(void (*function)(void *data), void *data);
} split_stage;

// Whether a pass of this class is to run on the functions that a part has only for inlining.
bool split_runs_on_copies(const char *pass, size_t length);

// Without `call_back`, the result depends only on the bitcode, the stage and the job's options, and
// is NULL if LLVM had a diagnostic. Any number of threads may call this, outside any task.
GBytes *engine_split_compile_part(split_unit *unit, const split_stage *stage, GBytes *bitcode);

typedef enum split_role {
  SPLIT_DECLARED,
  SPLIT_COPIED, // Another part defines it, and this one may inline or fold it.
  SPLIT_DEFINED,
} split_role;

typedef struct split_member {
  LLVMValueRef symbol;
  const char *name;
  split_role role;
  // Of a variable: whether it brings its debug information.
  bool is_described;
  // Set by engine_split_extract.
  LLVMValueRef clone;
} split_member;

// A new module in the same context, with these symbols, which must include all that their code and
// data refer to. The first part also gets what belongs to no symbol. Offsets into the source serve
// only diagnostics, and move with every edit.
LLVMModuleRef engine_split_extract(LLVMModuleRef module, split_member *members, size_t count,
                                   bool is_first, bool keeps_offsets);
GBytes *engine_split_bitcode(LLVMModuleRef module);
// The same, with each line number of the debug information as `replace` gives it. They are asked
// for in an order that does not depend on them.
GBytes *engine_split_renumbered_bitcode(LLVMModuleRef module,
                                        uint32_t (*replace)(void *data, const void *file,
                                                            uint32_t line),
                                        void *data);
// Calls `visit` for each line number in a .debug_info section, as long as that returns true.
// Returns whether it has for all.
bool engine_split_each_line_field(GBytes *info, GBytes *abbreviations,
                                  bool (*visit)(void *data, size_t offset, size_t size),
                                  void *data);
// Replaces the contents of the unit's module with the parts, which are GBytes of bitcode.
void engine_split_join(split_unit *unit, const GPtrArray *parts);
// Moves a function or variable to the end of the module's list.
void engine_split_move_to_end(LLVMValueRef symbol);

// Whether another definition may take the place of this one.
bool engine_split_is_interposable(LLVMValueRef symbol);
// The symbol that `!associated` names, or NULL.
LLVMValueRef engine_split_associate(LLVMValueRef symbol);
// Whether `visit` holds for each name of a library function that LLVM knows and the module has.
bool engine_split_all_library_names(LLVMModuleRef module, bool (*visit)(LLVMValueRef symbol));

G_END_DECLS
