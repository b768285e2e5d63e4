// One stream of instructions, and what the frames of its phases hold.
#pragma once

#include "domains/mc/machine.h"
#include "domains/mc/protection.h"
#include "host/scope.h"

typedef enum layout_progress { LAYOUT_PENDING, LAYOUT_RUNNING, LAYOUT_DONE } layout_progress;

struct emission {
  mc_stream *stream;
  const target_tables *tables;
  bool is_text;
  layout_progress layout;
  // Whether code was added that the compiler did not expect.
  bool has_grown;
  // The label of the next instruction waits for the code that is inserted before that.
  bool holds_anchor;
  // The last instruction that was written.
  mc_code previous;
  protection protection;
  // The summary of no code, if plugins may edit.
  stack_use no_stack_use;
  // What plugins inserted into entry code, until that ends. It may be null.
  GArray *postponed;
  // The plugin that last inserted or replaced code.
  const struct plugin *editor;
  // From inserted text to its array of mc_code, for one processor.
  GHashTable *assembled;
  const void *assembled_for;
};

// Each phase fills the parts that it has.
typedef struct mc_subject {
  emission *emission;
  mc_instruction *instruction;
  // Arrays of mc_code, made when a plugin asks for them.
  GArray *inserted, *replacement;
  GByteArray *encoding;
  bool has_fixups, takes_long_form;
  const mc_fixup *fixup;
  const char *fixup_kind;
  mc_instruction *const *decoded;
  size_t decoded_count;
} mc_subject;

extern const subject_type mc_subject_type;

phase_event emission_event(mc_subject *subject, phase_id phase, const char *label);
// The stream that the scope's phase belongs to, or null.
emission *emission_of_scope(const scope *call);
machine emission_machine(const emission *self);
// A result string, or null.
const char *emission_current_symbol(const emission *self);
// Appends the mc_code of a text.
NevercStatus emission_assemble(emission *self, NevercText text, GArray *codes);
