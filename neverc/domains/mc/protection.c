#include "domains/mc/protection.h"

#include "domains/mc/emission.h"
#include "domains/target/names.h"

#include <string.h>

static thread_local struct {
  bool is_known;
  compiled_function facts;
} function;

void protection_set_function(const compiled_function *facts) {
  function.is_known = facts != NULL;
  function.facts = facts ? *facts : (compiled_function){};
}

static bool starts_with(mc_name name, const char *prefix) {
  return name.size >= strlen(prefix) && memcmp(name.data, prefix, strlen(prefix)) == 0;
}

// A private label starts with ".L", or in Mach-O with "L".
static bool is_private(mc_name name, const char *prefix) {
  size_t dot = starts_with(name, ".");
  name = (mc_name){name.data + dot, name.size - dot};
  return starts_with(name, prefix);
}

void protection_pass_label(protection *self, const mc_label *label) {
  self->follows_label |= label->is_parsed;
  self->counts_ahead &= !label->is_parsed;
  if (label->is_function) {
    self->is_at_entry = !function.facts.has_empty_entry;
    self->suggests_red_zone = false;
  } else if (is_private(label->name, "L" LABEL_ENTRY_CODE)) {
    self->region = REGION_ENTRY;
    function.facts.has_prefix = false;
  } else if (is_private(label->name, "L" LABEL_FIXED_CODE)) {
    self->region = REGION_FIXED;
  } else if (is_private(label->name, "L" LABEL_CODE_END)) {
    self->region = REGION_ORDINARY;
  } else if (label->is_parsed && !is_private(label->name, "Lfunc_begin")) {
    // It may be the head of a loop.
    self->is_at_entry = false;
  }
}

static landing_pad landing_pad_of(const emission *self, const mc_code *code) {
  return instructions_of(self->tables)->landing_pad(self->tables, code);
}

bool protection_is_landing_pad(const emission *self, const mc_code *code) {
  landing_pad pad = landing_pad_of(self, code);
  return pad == LANDING_PAD_ALWAYS || (pad == LANDING_PAD_IF_FIRST && self->protection.is_at_entry);
}

// The back end knows nothing of assembly, inline or in a file.
static bool is_compiled(const mc_code *code) {
  return function.is_known && !(code && code->source);
}

static stack_use stack_use_of(const emission *self, const mc_code *code) {
  stack_use use = self->no_stack_use;
  stack_use_add(&use, code);
  return use;
}

static bool reads_own_address(const emission *self, const mc_code *code) {
  const instruction_description *instructions = instructions_of(self->tables);
  return instructions->reads_own_address && instructions->reads_own_address(self->tables, code);
}

static address_step address_step_of(const emission *self, const mc_code *code) {
  const instruction_description *instructions = instructions_of(self->tables);
  bool has_expression =
      code->operand_count && code->operands[code->operand_count - 1].kind == MC_EXPRESSION;
  return has_expression && instructions->address_step
             ? instructions->address_step(self->tables, engine_mc_stream_toolkit(self->stream),
                                          code)
             : ADDRESS_STEP_NONE;
}

bool protection_is_tied_to_label(const emission *self, const mc_code *code) {
  return (self->protection.follows_label && reads_own_address(self, code)) ||
         address_step_of(self, code) == ADDRESS_STEP_ADD;
}

void protection_note_written(emission *self, const mc_code *code) {
  const instruction_description *instructions = instructions_of(self->tables);
  self->previous = *code;
  if (self->protection.governed)
    self->protection.governed--;
  else if (instructions->governed_count)
    self->protection.governed = instructions->governed_count(self->tables, code);
}

// Without a label to count from, the distance can only be a plain number. After a branch, it is
// that of a table.
static void note_own_address(emission *self, const mc_code *code) {
  protection *state = &self->protection;
  if (!code->source)
    state->counts_ahead = false;
  else if (!self->holds_anchor && reads_own_address(self, code))
    state->counts_ahead = !state->follows_label || code_has_flag(self->tables, code, "branch");
  state->follows_label = state->is_tied_to_label = false;
}

void protection_pass_instruction(emission *self, const mc_code *code) {
  note_own_address(self, code);
  if (self->no_stack_use.tables && !is_compiled(code))
    self->protection.suggests_red_zone |= stack_use_of(self, code).may_reach_below;
  if (self->protection.is_at_entry && self->protection.region != REGION_ENTRY)
    self->protection.is_at_entry = landing_pad_of(self, code) != LANDING_PAD_NONE;
}

// KCFI keeps a function's type in instructions before it, under a symbol of their own.
static bool is_fixed(const emission *self) {
  return self->protection.region == REGION_FIXED || function.facts.has_prefix ||
         starts_with(engine_mc_stream_symbol(self->stream), "__cfi_");
}

const char *protection_obstacle(const emission *self) {
  const instruction_description *instructions = instructions_of(self->tables);
  if (opcode_matches(self->tables, self->previous.opcode, instructions->prefixes))
    return "between a prefix and its instruction";
  if (self->protection.governed)
    return "inside a block of conditional instructions";
  if (self->protection.is_tied_to_label || self->protection.counts_ahead ||
      address_step_of(self, &self->previous) == ADDRESS_STEP_CALL)
    return "into code that counts from its own address";
  if (instructions->begins_tls_sequence &&
      instructions->begins_tls_sequence(self->tables, engine_mc_stream_toolkit(self->stream),
                                        &self->previous))
    return "inside a thread-local access, which the linker rewrites as a whole";
  return is_fixed(self) ? "inside a sequence that is patched or decoded at run time" : NULL;
}

bool protection_allows_replacement(const emission *self, const mc_code *old, const GArray *codes) {
  const mc_code *first = codes->len ? &g_array_index(codes, mc_code, 0) : NULL;
  const instruction_description *instructions = instructions_of(self->tables);
  bool governs = instructions->governed_count && instructions->governed_count(self->tables, old);
  if (is_fixed(self) || self->protection.region == REGION_ENTRY || governs ||
      reads_own_address(self, old))
    return first && codes->len == 1 && first->opcode == old->opcode;
  return landing_pad_of(self, old) != LANDING_PAD_ALWAYS ||
         (first && first->opcode != MC_LABEL && landing_pad_of(self, first) != LANDING_PAD_NONE);
}

static stack_risks risks_at(const emission *self, const mc_code *code, edit_place place) {
  stack_risks risks = {.red_zone = !self->protection.is_at_entry &&
                                   (!is_compiled(code) || function.facts.uses_red_zone),
                       .link = true,
                       .alignment = true};
  if (!code)
    return risks;
  // The instruction's own call overwrites both, and what replaces a push or a pop has to move the
  // stack pointer too.
  stack_use own = stack_use_of(self, code);
  if (own.calls || (place == EDIT_INSTEAD && !stack_use_is_balanced(&own)))
    return (stack_risks){};
  risks.red_zone &= place == EDIT_AFTER || !code_has_flag(self->tables, code, "return");
  return risks;
}

static void append_text(emission *self, const char *text, GArray *codes) {
  if (text)
    emission_assemble(self, (NevercText){text, strlen(text)}, codes);
}

// Each stretch after which the stack pointer is back gets its own guard, so that branches between
// such stretches can leave the code. Returns why one cannot be guarded, or null.
static char *copy_with_guards(emission *self, const GArray *codes, stack_risks risks,
                              GArray *copy) {

  const mc_code *all = (const mc_code *)codes->data;
  stack_use use = self->no_stack_use;
  bool has_guard = false;
  for (unsigned first = 0, end = 1; end <= codes->len; end++) {
    stack_use_add(&use, &all[end - 1]);
    bool is_balanced = stack_use_is_balanced(&use);
    if (!is_balanced && end < codes->len)
      continue;
    bool does_harm = stack_use_does_harm(&use, risks);
    // A pop that is left over may lie on another path out of a guarded stretch.
    if (does_harm ? !stack_use_can_be_guarded(&use) : has_guard && !is_balanced)
      return stack_use_explain(&use);
    bool aligns =
        risks.alignment && stack_use_wants_alignment(&use, engine_mc_stream_toolkit(self->stream),
                                                     function.facts.module);
    stack_guard guard = does_harm || aligns ? stack_use_guard(&use, aligns) : (stack_guard){};
    append_text(self, guard.before, copy);
    g_array_append_vals(copy, all + first, end - first);
    append_text(self, guard.after, copy);
    has_guard |= does_harm || aligns;
    stack_use_restart(&use);
    first = end;
  }
  return NULL;
}

static bool uses_stack(const emission *self, const GArray *codes) {
  for (unsigned i = 0; i < codes->len; i++)
    if (stack_use_of(self, &g_array_index(codes, mc_code, i)).uses_stack)
      return true;
  return false;
}

char *protection_guard(emission *self, GArray **codes, const mc_code *neighbour, edit_place place) {
  if (!uses_stack(self, *codes))
    return NULL;
  stack_risks risks = risks_at(self, neighbour, place);
  g_autoptr(GArray) guarded = g_array_new(false, false, sizeof(mc_code));
  char *harm = copy_with_guards(self, *codes, risks, guarded);
  // Any assembly might use the red zone. That is reason enough for a guard, but not for an error.
  if (harm && !is_compiled(neighbour) && !function.facts.uses_red_zone &&
      !self->protection.suggests_red_zone) {
    g_free(harm);
    risks.red_zone = false;
    harm = copy_with_guards(self, *codes, risks, g_array_set_size(guarded, 0));
  }
  if (!harm) {
    g_array_unref(*codes);
    *codes = g_steal_pointer(&guarded);
  }
  return harm;
}
