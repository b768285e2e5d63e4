// The back end's pipeline: the engine reports each pass as it is added, and C puts hooks between.
#pragma once

#include "engine/machine.h"

G_BEGIN_DECLS

typedef struct codegen_pipeline codegen_pipeline;
typedef struct backend backend;
typedef struct backend_hook backend_hook;

// Adds a pass that calls backend_run_hook for each function.
void engine_codegen_add_hook(codegen_pipeline *pipeline, backend_hook *hook);
// Adds a place that all functions reach before any goes on. It may call backend_end_turn.
void engine_codegen_add_barrier(codegen_pipeline *pipeline, bool ends_turn);
// Returns whether a split compile has done the back end's work.
bool engine_codegen_run_in_parts(LLVMModuleRef module);
void engine_codegen_run_passes(codegen_pipeline *pipeline, LLVMModuleRef module);
// For a back end whose product is held back: what the passes wrote, and writing the real output.
GBytes *engine_codegen_held_product(codegen_pipeline *pipeline);
void engine_codegen_write_product(codegen_pipeline *pipeline, GBytes *product);

// Provided by the MIR domain.

typedef struct backend_settings {
  const char *triple;
  bool emits_assembly, emits_nothing, splits_dwarf;
} backend_settings;

// While this is false the engine leaves the pipeline alone.
bool backend_wanted(void);
backend *backend_new(codegen_pipeline *pipeline, const backend_settings *settings);
void backend_free(backend *self);
bool backend_holds_product(const backend *self);
// Whether plugins may change machine code, at any point up to its encoding.
bool backend_may_be_edited(void);
// The names are static. Passes that have none are not reported.
void backend_before_pass(backend *self, const char *name);
void backend_after_pass(backend *self, const char *name);
// Called in place of running the pipeline.
void backend_run(backend *self, LLVMModuleRef module);
void backend_end_turn(const backend *self);
// Returns whether it changed the function.
bool backend_run_hook(backend_hook *hook, machine_pass *pass, machine_function *function);
// Whether the optional pass that is starting must do nothing.
bool backend_skips_pass(const backend *self);

G_END_DECLS
