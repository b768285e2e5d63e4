// While the frame is open, it is laid out to suit the new code. Later, the code gets a guard around
// it that steps over the red zone or saves the link register.
#include "domains/mir/stack.h"
#include "domains/mir/parts.h"

#include "domains/mc/machine.h"
#include "domains/mc/stack_use.h"
#include "domains/mir/backend.h"
#include "domains/mir/liveness.h"
#include "domains/mir/protected_code.h"
#include "host/results.h"

#include <llvm-c/Core.h>

typedef struct stack_check {
  mir_subject *subject;
  machine_function_facts facts;
  bool uses_red_zone;
  // The summary of no code.
  stack_use nothing;
  // Sets: the new instructions that use the stack, their blocks, and the instructions whose
  // operands the plugin chose.
  GHashTable *users, *blocks, *edited;
} stack_check;

bool mir_uses_red_zone(const mir_subject *subject) {
  machine_function_facts facts = engine_machine_describe_function(subject->function);
  const stack_description *stack = architecture_of(subject->tables)->stack;
  int64_t bottom = -(int64_t)(facts.stack_pointer_depth + stack->return_address_size);
  for (int index = facts.first_stack_object; index < facts.stack_object_limit; index++) {
    machine_stack_object object = engine_machine_describe_stack_object(subject->function, index);
    if (!object.is_dead && object.offset < bottom)
      return stack->red_zone > 0;
  }
  return false;
}

// The instructions of the text, as far as it can be parsed here. Its errors are reported when it is
// assembled.
static const GArray *parse(const mir_subject *subject, const char *escaped) {
  backend *owner = subject->owner;
  target_variant variant = machine_variant();
  if (owner->toolkit && memcmp(&variant, &owner->toolkit_variant, sizeof variant) != 0) {
    g_hash_table_remove_all(owner->parsed_assembly);
    g_clear_pointer(&owner->toolkit, engine_mc_toolkit_free);
  }
  owner->toolkit_variant = variant;
  GArray *codes = g_hash_table_lookup(owner->parsed_assembly, escaped);
  if (codes)
    return codes;
  codes = g_array_new(false, false, sizeof(mc_code));
  g_autoptr(GString) text = g_string_new(escaped);
  g_string_replace(text, "$$", "$", 0);
  owner->toolkit = owner->toolkit ?: machine_new_toolkit();
  g_free(engine_mc_toolkit_assemble(owner->toolkit, text->str, text->len, codes));
  g_hash_table_insert(owner->parsed_assembly, g_strdup(escaped), codes);
  return codes;
}

static bool writes(const stack_check *self, machine_instruction *instruction, unsigned reg) {
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);)
    if (mir_is_physical(&each.value) && each.value.is_def &&
        engine_target_registers_overlap(self->subject->tables, each.value.reg, reg))
      return true;
  return false;
}

static void add_instruction(const stack_check *self, stack_use *use,
                            machine_instruction *instruction) {
  use->scratch_offset = 0;
  if (!engine_machine_describe_instruction(instruction).is_assembly) {
    mc_code code = mir_as_code(self->subject, instruction);
    stack_use_add(use, &code);
    return;
  }
  const GArray *codes =
      parse(self->subject, engine_machine_read(engine_machine_operand_at(instruction, 0)).symbol);
  for (unsigned i = 0; i < codes->len; i++)
    stack_use_add(use, &g_array_index(codes, mc_code, i));
  // The text must restore every register that is not among its clobbers.
  use->overwrites_link &= !writes(self, instruction, use->link);
  if (use->depth_is_unknown && !writes(self, instruction, use->stack_pointer)) {
    use->depth_is_unknown = false;
    use->depth = 0;
  }
}

// Writing the stack pointer keeps the schedulers from moving other code across the guard.
static void insert_guard(const stack_check *self, const char *text, machine_block *block,
                         machine_instruction *before) {
  machine_function *function = self->subject->function;
  machine_instruction *guard = mir_make_assembly(function, text, NULL, 0);
  engine_machine_add_implicit_definition(function, guard, self->nothing.stack_pointer);
  engine_machine_adopt_location(guard, block, before);
  engine_machine_attach(guard, block, before);
}

// The red zone holds nothing before the function's own code begins, or where it returns.
static bool is_outside_body(const stack_check *self, machine_instruction *first,
                            machine_instruction *after) {
  machine_block *block = engine_machine_block_of(first);
  if (after && engine_machine_describe_instruction(after).is_return &&
      !engine_machine_successor(block, 0))
    return true;
  for (machine_instruction *at = first; (at = engine_machine_previous(block, at));)
    if (!engine_machine_describe_instruction(at).is_meta && !mir_protection_of(self->subject, at))
      return false;
  return !engine_machine_predecessor(block, 0);
}

// For a stretch of one block, after which the stack pointer is back or the block ends.
static NevercStatus protect(const stack_check *self, machine_instruction *first,
                            machine_instruction *last, const stack_use *use) {
  mir_subject *subject = self->subject;
  machine_block *block = engine_machine_block_of(first);
  machine_instruction *after = engine_machine_next(block, last);
  bool is_open = !self->facts.frame_is_final;
  if (is_open)
    engine_machine_reserve_stack(subject->function, use->calls);
  stack_risks risks = {.red_zone = self->uses_red_zone && !is_outside_body(self, first, after),
                       .link = use->overwrites_link &&
                               (is_open || mir_is_live(subject, block, after, use->link))};
  bool aligns =
      (!is_open || !stack_use_is_aligned(use, use->call_depth)) && !subject->cannot_grow &&
      stack_use_wants_alignment(use, subject->owner->toolkit, mir_visible_module(subject));
  if (!aligns && !stack_use_does_harm(use, risks)) {
    // The link register is free here, and a scheduler must not move a value of it across the call.
    if (use->overwrites_link)
      engine_machine_add_implicit_definition(subject->function, last, use->link);
    return OK;
  }
  if (!stack_use_can_be_guarded(use) || subject->cannot_grow) {
    g_autofree char *harm = stack_use_explain(use);
    return fail(NEVERC_STATUS_VERIFICATION_FAILED, "the code inserted in '%s' at '%s' %s",
                mir_function_name(subject->function), mir_quote(first), harm);
  }
  stack_guard guard = stack_use_guard(use, aligns);
  insert_guard(self, guard.before, block, first);
  insert_guard(self, guard.after, block, after);
  return OK;
}

// Any virtual register whose value is read.
static bool may_be_spilled(const stack_check *self, unsigned reg) {
  if (!mir_is_virtual(reg))
    return false;
  g_autoptr(GPtrArray) operands = g_ptr_array_new();
  engine_machine_register_operands(self->subject->function, reg, operands);
  for (unsigned i = 0; i < operands->len; i++) {
    machine_value value = engine_machine_read(operands->pdata[i]);
    if (!value.is_def && !value.is_undef)
      return true;
  }
  return false;
}

// Whether the instruction finds something by the stack pointer, or may once the frame is laid out.
static bool relies_on_stack_pointer(const stack_check *self, machine_instruction *instruction,
                                    int64_t depth) {

  bool is_chosen = g_hash_table_contains(self->edited, instruction);
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);) {

    if (each.value.kind == MACHINE_STACK_SLOT || may_be_spilled(self, each.value.reg))
      return true;
    if (!is_chosen && each.next <= facts.explicit_count && mir_is_physical(&each.value) &&
        !each.value.is_def && each.value.reg == self->nothing.stack_pointer)
      return true;
  }
  return facts.is_call &&
         (self->facts.may_pass_stack_arguments || !stack_use_is_aligned(&self->nothing, depth));
}

static NevercStatus refuse_moved_pointer(const stack_check *self, machine_instruction *mover,
                                         const char *victim) {
  return fail(NEVERC_STATUS_VERIFICATION_FAILED,
              "'%s' moves the stack pointer of '%s' while %s relies on it; restore it first, or "
              "keep the value in a slot from create_stack_slot",
              mir_quote(mover), mir_function_name(self->subject->function), victim);
}

static NevercStatus check_block(const stack_check *self, machine_block *block) {
  stack_use use = self->nothing;
  machine_instruction *first = NULL;
  for (machine_instruction *at = NULL; (at = engine_machine_next(block, at));) {
    bool is_user = g_hash_table_contains(self->users, at);
    if (first && (!is_user || !self->facts.frame_is_final) &&
        relies_on_stack_pointer(self, at, use.depth))
      return refuse_moved_pointer(self, first, result_printf("'%s'", mir_quote(at)));
    if (!is_user)
      continue;
    first = first ?: at;
    add_instruction(self, &use, at);
    if (stack_use_is_balanced(&use)) {
      TRY(protect(self, first, at, &use));
      first = NULL;
      use = self->nothing;
    }
  }
  if (!first)
    return OK;
  bool has_frame = self->facts.has_virtual_registers ||
                   self->facts.first_stack_object < self->facts.stack_object_limit;
  if (has_frame && engine_machine_successor(block, 0))
    return refuse_moved_pointer(self, first, "the next block");
  return protect(self, first, engine_machine_previous(block, NULL), &use);
}

static void note_insertion(stack_check *self, machine_instruction *instruction) {
  stack_use use = self->nothing;
  add_instruction(self, &use, instruction);
  if (!use.uses_stack)
    return;
  g_hash_table_add(self->users, instruction);
  g_hash_table_add(self->blocks, engine_machine_block_of(instruction));
  // Shrink-wrapping sets the frame up before every instruction that touches the stack pointer.
  if (!self->facts.frame_is_final && !writes(self, instruction, use.stack_pointer) &&
      engine_machine_describe_instruction(instruction).is_assembly)
    engine_machine_add_implicit_definition(self->subject->function, instruction, use.stack_pointer);
}

// A plugin that erases one of the compiler's pushes has to put another in its place.
static bool erases_stack_change(const stack_check *self, const mir_step *step) {
  return step->kind == MIR_ERASED && !g_hash_table_contains(self->edited, step->instruction) &&
         writes(self, step->instruction, self->nothing.stack_pointer);
}

NevercStatus mir_protect_stack(mir_subject *subject, const GArray *steps) {
  g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) edited = g_hash_table_new(NULL, NULL);
  machine_function_facts facts = engine_machine_describe_function(subject->function);
  stack_check self = {subject,
                      facts,
                      facts.frame_is_final && mir_uses_red_zone(subject),
                      stack_use_new(subject->tables),
                      users,
                      blocks,
                      edited};
  const mir_step *all = (const mir_step *)steps->data;
  for (const mir_step *step = all; step < all + steps->len; step++) {
    if (step->kind == MIR_INSERTED || step->kind == MIR_REWRITTEN)
      g_hash_table_add(edited, step->instruction);
    if (step->kind == MIR_INSERTED && engine_machine_block_of(step->instruction))
      note_insertion(&self, step->instruction);
  }
  for (const mir_step *step = all; step < all + steps->len; step++)
    if (erases_stack_change(&self, step))
      g_hash_table_remove(blocks, step->block);
  for (machine_block *block = NULL; (block = engine_machine_next_block(subject->function, block));)
    if (g_hash_table_contains(blocks, block))
      TRY(check_block(&self, block));
  return OK;
}
