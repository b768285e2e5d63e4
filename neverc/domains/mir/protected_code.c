#include "domains/mir/protected_code.h"

#include "domains/mc/protection.h"
#include "domains/mir/stack.h"

#include <llvm-c/Core.h>
#include <string.h>

static bool is_named(const mir_subject *subject, machine_instruction *instruction,
                     const char *const *patterns) {
  return instruction &&
         opcode_matches(subject->tables, engine_machine_opcode(instruction), patterns);
}

// The pseudo-instructions of -fpatchable-function-entry, XRay, -mfentry and hot patching.
static bool is_entry_code(const mir_subject *subject, machine_instruction *instruction) {
  return is_named(subject, instruction,
                  NAMES("PATCHABLE_FUNCTION_ENTER", "FENTRY_CALL", "PATCHABLE_OP"));
}

static bool is_kcfi_check(const mir_subject *subject, machine_instruction *instruction) {
  return is_named(subject, instruction, NAMES("KCFI_CHECK"));
}

static bool has_fixed_shape(const mir_subject *subject, machine_instruction *instruction) {
  return is_named(subject, instruction, NAMES("PATCHABLE_*", "FENTRY_CALL", "KCFI_CHECK"));
}

static bool is_fixed_sequence(const mir_subject *subject, machine_instruction *instruction) {
  return is_named(subject, instruction,
                  architecture_of(subject->tables)->back_end->fixed_sequences);
}

static unsigned governed_count(const mir_subject *subject, machine_instruction *instruction) {
  const instruction_description *instructions = architecture_of(subject->tables)->instructions;
  if (!instructions->governed_count)
    return 0;
  mc_code code = mir_as_code(subject, instruction);
  return instructions->governed_count(subject->tables, &code);
}

// Until the last point, such a block is one bundle.
bool mir_is_in_conditional_block(const mir_subject *subject, machine_block *block,
                                 machine_instruction *before) {
  enum { LONGEST_BLOCK = 4 };
  unsigned distance = 0;
  while (subject->cannot_grow && distance < LONGEST_BLOCK &&
         (before = engine_machine_previous(block, before))) {
    if (governed_count(subject, before) > distance)
      return true;
    distance += !engine_machine_describe_instruction(before).is_meta;
  }
  return false;
}

// The first instruction from this one on that becomes code, or null.
static machine_instruction *skip_meta(machine_block *block, machine_instruction *instruction) {
  while (instruction && engine_machine_describe_instruction(instruction).is_meta)
    instruction = engine_machine_next(block, instruction);
  return instruction;
}

static machine_instruction *first_of_entry(const mir_subject *subject) {
  machine_block *entry = engine_machine_next_block(subject->function, NULL);
  return skip_meta(entry, engine_machine_next(entry, NULL));
}

bool mir_is_landing_pad(const mir_subject *subject, machine_instruction *instruction) {
  mc_code code = mir_as_code(subject, instruction);
  landing_pad pad =
      architecture_of(subject->tables)->instructions->landing_pad(subject->tables, &code);
  return pad == LANDING_PAD_ALWAYS ||
         (pad == LANDING_PAD_IF_FIRST && instruction == first_of_entry(subject));
}

machine_instruction *mir_safe_position(const mir_subject *subject, machine_block *block,
                                       machine_instruction *before) {
  // WebAssembly's functions start by naming their arguments.
  while (is_entry_code(subject, before) || is_named(subject, before, NAMES("ARGUMENT_*")))
    before = engine_machine_next(block, before);
  // Code between a check and its call could change the target that was checked.
  machine_instruction *previous = engine_machine_previous(block, before);
  return is_kcfi_check(subject, previous) ? previous : before;
}

const char *mir_protection_of(const mir_subject *subject, machine_instruction *instruction) {
  if (mir_is_landing_pad(subject, instruction))
    return "indirect branches must land on it; turn branch protection off instead";
  if (has_fixed_shape(subject, instruction))
    return "a table lists it for patching or decoding at run time; turn its option off instead";
  if (is_fixed_sequence(subject, instruction) ||
      engine_machine_describe_instruction(instruction).has_label)
    return "other code counts from its address";
  if (governed_count(subject, instruction) ||
      mir_is_in_conditional_block(subject, engine_machine_block_of(instruction), instruction))
    return "it belongs to a block of conditional instructions";
  if (is_kcfi_check(subject,
                    engine_machine_previous(engine_machine_block_of(instruction), instruction)))
    return "KCFI has checked its target; change the call in an IR pass";
  return NULL;
}

// Returns the last instruction of the entry code, or null if there is none.
static machine_instruction *label_entry_code(const mir_subject *subject) {
  machine_instruction *first = first_of_entry(subject);
  machine_instruction *last = NULL;
  for (machine_instruction *at = first;
       at && (is_entry_code(subject, at) || mir_is_landing_pad(subject, at));
       at = skip_meta(engine_machine_block_of(at),
                      engine_machine_next(engine_machine_block_of(at), at)))
    last = is_entry_code(subject, at) ? at : last;
  if (last)
    engine_machine_label_range(first, last, LABEL_ENTRY_CODE, LABEL_CODE_END);
  return last;
}

void mir_announce_function(const backend_hook *, mir_subject *subject) {
  static const char prefix[] = "patchable-function-prefix";
  machine_function *function = subject->function;
  bool has_entry_code = label_entry_code(subject) != NULL;
  for (machine_block *block = NULL; (block = engine_machine_next_block(function, block));)
    for (machine_instruction *each = NULL; (each = engine_machine_next(block, each));)
      if ((has_fixed_shape(subject, each) && !is_entry_code(subject, each)) ||
          is_fixed_sequence(subject, each))
        engine_machine_label_range(each, each, LABEL_FIXED_CODE, LABEL_CODE_END);
  protection_set_function(&(compiled_function){
      .module = LLVMGetGlobalParent(engine_machine_describe_function(function).source),
      .uses_red_zone = mir_uses_red_zone(subject),
      .has_prefix = has_entry_code && LLVMGetStringAttributeAtIndex(
                                          engine_machine_describe_function(function).source,
                                          LLVMAttributeFunctionIndex, prefix, strlen(prefix)),
      .has_empty_entry = !first_of_entry(subject)});
}

void mir_announce_function_end(const backend_hook *, mir_subject *) {
  protection_set_function(NULL);
}
