#include "domains/mc/stack_use.h"

#include "domains/ir/attribute_lists.h"
#include "domains/target/names.h"
#include "domains/target/registers.h"

#include <llvm-c/Core.h>

stack_use stack_use_new(const target_tables *tables) {
  const register_description *registers = architecture_of(tables)->registers;
  return (stack_use){tables, register_named(tables, registers->stack_pointer),
                     .link = registers->link ? register_named(tables, registers->link) : 0};
}

void stack_use_restart(stack_use *self) {
  *self = (stack_use){self->tables, self->stack_pointer, self->link,
                      .scratch_offset = self->scratch_offset};
}

// Whether one of the first `count` operands is the register.
static bool names(const stack_use *self, const mc_code *code, unsigned count, unsigned reg) {
  for (unsigned i = 0; i < MIN(count, code->operand_count); i++)
    if (code->operands[i].kind == MC_REGISTER &&
        engine_target_registers_overlap(self->tables, code->operands[i].value, reg))
      return true;
  return false;
}

static bool implies_stack_pointer(const stack_use *self, target_opcode opcode) {
  for (unsigned i = 0; i < opcode.implicit_definition_count; i++)
    if (engine_target_registers_overlap(self->tables, opcode.implicit_definitions[i],
                                        self->stack_pointer))
      return true;
  return false;
}

static void add_call(stack_use *self, const mc_code *code) {
  const stack_description *stack = architecture_of(self->tables)->stack;
  self->uses_stack = self->calls = true;
  self->overwrites_red_zone |= self->depth >= 0 && self->depth < stack->red_zone;
  self->overwrites_link = self->link != 0;
  // Where a call loads its target, an expression is the address of a pointer.
  for (unsigned i = 0; i < code->operand_count; i++)
    if (code->operands[i].kind == MC_EXPRESSION && !code_has_flag(self->tables, code, "may_load")) {
      self->callee = code->operands[i].expression;
      self->call_depth = self->depth;
    }
}

// A store below the stack pointer may be meant for one of the function's variables. If the code
// reads it back, it has only borrowed the place.
static void add_address(stack_use *self, const mc_code *code, int64_t offset) {
  self->needs_stack_pointer |= self->depth == 0 || offset >= self->depth;
  if (self->depth != 0 || offset >= 0)
    return;
  self->may_reach_below = true;
  if (opcode_has_flag(self->tables, code->opcode, "may_store"))
    self->scratch_offset = offset;
  else
    self->overwrites_red_zone |= offset == self->scratch_offset;
}

// Code that moves the stack pointer into the red zone, and not past it, takes room there.
static void add_growth(stack_use *self, stack_effect effect) {
  int64_t red_zone = architecture_of(self->tables)->stack->red_zone;
  int64_t before = self->depth;
  self->depth += effect.growth;
  if (effect.growth > 0 && self->depth > 0)
    self->overwrites_red_zone |= (effect.pushes ? before : self->depth) < red_zone;
  self->needs_stack_pointer |= self->depth < 0;
}

void stack_use_add(stack_use *self, const mc_code *code) {
  if (code->opcode == MC_LABEL)
    return;
  target_opcode opcode = engine_target_describe_opcode(self->tables, code->opcode);
  bool is_named = names(self, code, opcode.operand_count, self->stack_pointer);
  bool loads_list = has_register_list(self->tables, code->opcode) &&
                    code_has_flag(self->tables, code, "may_load");
  self->overwrites_link &=
      !names(self, code, loads_list ? code->operand_count : opcode.definition_count, self->link);
  if (code_has_flag(self->tables, code, "call")) {
    self->needs_stack_pointer |= is_named;
    add_call(self, code);
    return;
  }
  bool is_implied = implies_stack_pointer(self, opcode);
  if (!is_named && !is_implied)
    return;
  self->uses_stack = true;
  stack_effect effect = {};
  if (!architecture_of(self->tables)->stack->effect(self->tables, code, &effect)) {
    self->needs_stack_pointer = self->may_reach_below = true;
    self->depth_is_unknown |=
        is_implied || names(self, code, opcode.definition_count, self->stack_pointer);
    return;
  }
  if (effect.has_address)
    add_address(self, code, effect.offset);
  add_growth(self, effect);
}

bool stack_use_is_balanced(const stack_use *self) {
  return self->depth == 0 && !self->depth_is_unknown;
}

bool stack_use_is_aligned(const stack_use *self, int64_t depth) {
  return depth % architecture_of(self->tables)->stack->alignment == 0;
}

bool stack_use_does_harm(const stack_use *self, stack_risks risks) {
  return (risks.red_zone && self->overwrites_red_zone) || (risks.link && self->overwrites_link);
}

bool stack_use_can_be_guarded(const stack_use *self) {
  return stack_use_is_balanced(self) && !self->needs_stack_pointer;
}

// A hook in assembly may expect the stack exactly as the caller has it.
bool stack_use_wants_alignment(const stack_use *self, mc_toolkit *toolkit, LLVMModuleRef module) {
  if (!module || !self->callee || !stack_use_can_be_guarded(self) ||
      !stack_use_guard(self, true).before)
    return false;
  g_autofree char *name = engine_mc_toolkit_first_symbol(toolkit, self->callee);
  LLVMValueRef function = name ? LLVMGetNamedFunction(module, name) : NULL;
  return function && !ir_has_attribute(function, "naked");
}

stack_guard stack_use_guard(const stack_use *self, bool aligns) {
  const stack_description *stack = architecture_of(self->tables)->stack;
  return aligns ? stack->aligning_guards[(self->call_depth & (stack->alignment - 1)) / stack->word]
                : stack->guard;
}

char *stack_use_explain(const stack_use *self) {
  const stack_description *stack = architecture_of(self->tables)->stack;
  return g_strdup_printf("would overwrite %s, and it depends on the stack pointer or leaves it "
                         "changed; put '%s' before it and '%s' after it",
                         self->overwrites_link ? "the return address in the link register"
                                               : "the function's data in the red zone",
                         stack->guard.before, stack->guard.after);
}
