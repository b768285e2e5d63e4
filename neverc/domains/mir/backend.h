// One run of the back end over one module.
#pragma once

#include "domains/ir/subject.h"
#include "domains/mir/parts.h"
#include "domains/mir/subject.h"

struct backend {
  // The subject of the phases that concern the whole module.
  ir_subject ir;
  codegen_pipeline *pipeline;
  // NULL unless the module is one.
  const backend_part *part;
  const target_tables *tables;
  bool emits_assembly, emits_nothing, splits_dwarf;
  GPtrArray *pass_names, *hooks;
  // While the pipeline is built: how many of the `mir.pass` points have their place in it.
  size_t points_passed;
  unsigned allocations_passed;
  bool is_selecting, has_legalizer, has_ended_turn;

  // See conventions_of_module.
  GHashTable *argument_moves;
  // From inserted assembly text to its array of mc_code, and the parser, made at first use.
  GHashTable *parsed_assembly;
  mc_toolkit *toolkit;
  target_variant toolkit_variant;
  bool skips_pass;
  GBytes *product;
};

struct backend_hook {
  void (*run)(const backend_hook *self, mir_subject *subject);
  phase_id phase;
  const void *data;
  backend *owner;
};

void backend_add_hook(backend *self, backend_hook hook);
phase_event backend_function_event(phase_id phase, mir_subject *subject);
// Warns about the machine passes that this pipeline has no place for.
void backend_report_missing_points(const backend *self);

// Replacements of built-in passes. `phase` is the last point before the pass.
bool replacements_exist(void);
void replacements_before_pass(backend *self, const char *name, phase_id phase);
void replacements_after_pass(backend *self, const char *name);
void replacements_report_missing(const backend *self);

// Moves the function's own arguments, and those of its calls, to their assigned registers.
void move_argument_registers(const backend_hook *hook, mir_subject *subject);
