// Keeps edits of the instruction stream from breaking what the code around them relies on: the red
// zone, the link register, landing pads, and sequences that are patched or decoded at run time.
#pragma once

#include "domains/mc/stack_use.h"
#include "engine/emission.h"

// The back end puts temporary labels with these names around code of a fixed shape. They survive
// in assembly text, and so also reach the assembler under -save-temps.
#define LABEL_ENTRY_CODE "neverc_entry_code"
#define LABEL_FIXED_CODE "neverc_fixed_code"
#define LABEL_CODE_END "neverc_code_end"

// What only the back end knows of the function that it is about to write.
typedef struct compiled_function {
  LLVMModuleRef module;
  bool uses_red_zone;
  // No-ops for patching stand before its symbol.
  bool has_prefix;
  // Its entry block has no instructions, so branches may lead to its first one.
  bool has_empty_entry;
} compiled_function;

// For this thread. Null between functions.
void protection_set_function(const compiled_function *function);

typedef enum code_region {
  REGION_ORDINARY,
  // Code that must stay first in its function. What is inserted here goes after it.
  REGION_ENTRY,
  // Nothing can be inserted here.
  REGION_FIXED,
} code_region;

// Where a stream is.
typedef struct protection {
  code_region region;
  // Nothing but landing pads and entry code has been written since the function's symbol.
  bool is_at_entry;
  // In assembly: the function's code so far suggests that it uses the red zone.
  bool suggests_red_zone;
  // A label of assembly text has come since the last instruction. The instruction that is being
  // reported counts from it.
  bool follows_label, is_tied_to_label;
  // In assembly: an instruction has taken its own address, to which later ones may add a number.
  bool counts_ahead;
  // How many more instructions an earlier one makes conditional.
  unsigned governed;
  bool has_refused;
} protection;

void protection_pass_label(protection *self, const mc_label *label);
// The first is for each of the program's instructions, and the second for each that is written.
void protection_pass_instruction(emission *self, const mc_code *code);
void protection_note_written(emission *self, const mc_code *code);
bool protection_is_tied_to_label(const emission *self, const mc_code *code);

bool protection_is_landing_pad(const emission *self, const mc_code *code);
// Why nothing can be inserted at the stream's position, or null.
const char *protection_obstacle(const emission *self);
// Whether `codes` may stand for the instruction.
bool protection_allows_replacement(const emission *self, const mc_code *old, const GArray *codes);

typedef enum edit_place { EDIT_BEFORE, EDIT_INSTEAD, EDIT_AFTER } edit_place;
// Adds guards where they are needed to code for that place relative to an instruction, which may be
// null. Returns why it cannot, to be freed, or null.
char *protection_guard(emission *self, GArray **codes, const mc_code *neighbour, edit_place place);
