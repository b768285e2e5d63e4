// Reading operands, and making them from plain values.
#include "domains/mir/parts.h"
#include "domains/mir/subject.h"
#include "domains/target/names.h"
#include "slots/mir.h"

#include <llvm-c/Core.h>

static const char no_register[] = "NOREG";

bool mir_next_operand(mir_operands *self) {
  self->operand = engine_machine_operand_at(self->instruction, self->next++);
  if (self->operand)
    self->value = engine_machine_read(self->operand);
  return self->operand != NULL;
}

mc_code mir_as_code(const mir_subject *subject, machine_instruction *instruction) {
  unsigned count = engine_machine_describe_instruction(instruction).explicit_count;
  mc_code code = {engine_machine_opcode(instruction), .operand_count = MIN(count, MC_MAX_OPERANDS)};
  for (unsigned i = 0; i < code.operand_count; i++) {
    machine_value value = engine_machine_read(engine_machine_operand_at(instruction, i));
    if (value.kind == MACHINE_IMMEDIATE)
      code.operands[i] = (mc_operand){MC_IMMEDIATE, .value = value.number};
    else if (value.kind == MACHINE_REGISTER && !mir_is_virtual(value.reg))
      code.operands[i] = (mc_operand){MC_REGISTER, .value = value.reg};
    else
      code.operands[i] = (mc_operand){.kind = MC_EXPRESSION};
  }
  const back_end_description *back_end = architecture_of(subject->tables)->back_end;
  if (back_end->encode_numbers)
    back_end->encode_numbers(subject->tables, &code);
  return code;
}

const char *mir_register_name(const mir_subject *subject, unsigned reg) {
  if (!mir_is_virtual(reg))
    return reg ? engine_target_register_name(subject->tables, reg) : no_register;
  char name[16];
  g_snprintf(name, sizeof name, "%%%u", reg & ~MACHINE_VIRTUAL);
  return g_intern_string(name);
}

NevercStatus mir_check_exists(const mir_subject *subject, unsigned reg) {
  if (engine_machine_register_exists(subject->function, reg))
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the processor that '%s' is compiled for has no %s",
              mir_function_name(subject->function), mir_register_name(subject, reg));
}

NevercStatus mir_find_physical(const mir_subject *subject, const char *name, unsigned *reg) {
  TRY(target_find_register(subject->tables, name, reg));
  return mir_check_exists(subject, *reg);
}

NevercStatus mir_find_register(const mir_subject *subject, const char *name, unsigned *reg) {
  *reg = 0;
  if (g_ascii_strcasecmp(name, no_register) == 0)
    return OK;
  if (*name != '%')
    return mir_find_physical(subject, name, reg);
  machine_function_facts facts = engine_machine_describe_function(subject->function);
  guint64 index = 0;
  if (!facts.has_virtual_registers ||
      !g_ascii_string_to_unsigned(name + 1, 10, 0, UINT32_MAX, &index, NULL) ||
      index >= facts.virtual_register_count)
    return fail(NEVERC_STATUS_NOT_FOUND, "the function has no virtual register '%s'", name);
  *reg = index | MACHINE_VIRTUAL;
  return OK;
}

const char *mir_kind_name(machine_kind kind) {
  static const char *const names[] = {"register",   "immediate",     "symbol",
                                      "block",      "stack_slot",    "constant_pool",
                                      "jump_table", "register_mask", "other"};
  return names[kind];
}

static const char *symbol_name(const machine_value *value) {
  size_t length = 0;
  return value->global ? LLVMGetValueName2(value->global, &length) : value->symbol;
}

// A symbol in a call that loads its target is the address of a function pointer, unless it is
// itself a function, which is then called through the GOT.
static const char *callee_of(const target_tables *tables, machine_instruction *call) {
  bool loads = opcode_has_flag(tables, engine_machine_opcode(call), "may_load");
  for (mir_operands each = {.instruction = call}; mir_next_operand(&each);)
    if (symbol_name(&each.value) &&
        (each.next == 1 || !loads || (each.value.global && LLVMIsAFunction(each.value.global))))
      return symbol_name(&each.value);
  return NULL;
}

NevercStatus mir_get_callee(machine_instruction_ref instruction, const char **symbol) {
  const target_tables *tables = mir_current()->tables;
  for (; instruction && !*symbol; instruction = engine_machine_next_in_bundle(instruction))
    if (opcode_has_flag(tables, engine_machine_opcode(instruction), "call"))
      *symbol = callee_of(tables, instruction);
  return OK;
}

NevercStatus mir_get_operand_kind(machine_operand_ref operand, NevercName *kind) {
  *kind = mir_kind_name(engine_machine_read(operand).kind);
  return OK;
}

static NevercVariant text_variant(const char *text) {
  return (NevercVariant){NEVERC_VARIANT_TEXT, .Text = {text, strlen(text)}};
}

NevercStatus mir_get_operand_value(machine_operand_ref operand, NevercVariant *value) {
  machine_value held = engine_machine_read(operand);
  switch (held.kind) {
  case MACHINE_REGISTER: *value = text_variant(mir_register_name(mir_current(), held.reg)); break;
  case MACHINE_SYMBOL: *value = text_variant(symbol_name(&held)); break;
  case MACHINE_BLOCK:
    *value = (NevercVariant){NEVERC_VARIANT_HANDLE,
                             .Handle = NEVERC_ANY(seal_machine_block(held.block))};
    break;
  case MACHINE_REGISTER_MASK:
  case MACHINE_OTHER: break;
  default: *value = (NevercVariant){NEVERC_VARIANT_INTEGER, .Integer = result_signed(held.number)};
  }
  return OK;
}

NevercStatus mir_get_operand_flags(machine_operand_ref operand, NevercRegisterUse *flags) {
  machine_value held = engine_machine_read(operand);
  *flags = (held.is_def ? NEVERC_REGISTER_USE_DEF : 0) |
           (held.is_implicit ? NEVERC_REGISTER_USE_IMPLICIT : 0) |
           (held.is_kill ? NEVERC_REGISTER_USE_KILL : 0) |
           (held.is_dead ? NEVERC_REGISTER_USE_DEAD : 0) |
           (held.is_undef ? NEVERC_REGISTER_USE_UNDEF : 0);
  return OK;
}

NevercStatus mir_get_register_class(machine_operand_ref operand, NevercName *name) {
  const mir_subject *subject = mir_current();
  unsigned reg = engine_machine_read(operand).reg;
  int class = mir_is_virtual(reg) ? engine_machine_register_class(subject->function, reg) : -1;
  if (class >= 0)
    *name = engine_target_class_name(subject->tables, class);
  return OK;
}

NevercStatus mir_print_operand(machine_operand_ref operand, const char **text) {
  *text = result_take(engine_machine_print_operand(mir_current()->function, operand));
  return OK;
}

static NevercStatus require_function(void) {
  mir_subject *subject = NULL;
  if (!current_scope)
    return fail(NEVERC_STATUS_INVALID_STATE, "operands are made inside a machine pass");
  return frame_subject(current_scope, &mir_subject_type, (void *)&subject);
}

NevercStatus mir_make_immediate(int64_t value, machine_operand_ref *operand) {
  TRY(require_function());
  const mir_subject *subject = mir_current();
  *operand = engine_machine_make_operand(subject->function,
                                         &(machine_value){MACHINE_IMMEDIATE, .number = value});
  return OK;
}

static NevercStatus make_register(const char *name, bool is_undef, machine_operand_ref *operand) {
  TRY(require_function());
  const mir_subject *subject = mir_current();
  machine_value value = {MACHINE_REGISTER, .is_undef = is_undef};
  TRY(mir_find_register(subject, name, &value.reg));
  *operand = engine_machine_make_operand(subject->function, &value);
  return OK;
}

NevercStatus mir_make_register(const char *name, machine_operand_ref *operand) {
  return make_register(name, false, operand);
}

NevercStatus mir_make_undefined(machine_builder_ref, const char *name,
                                machine_operand_ref *operand) {
  return make_register(name, true, operand);
}

NevercStatus mir_make_symbol(machine_builder_ref, const char *name, int32_t offset,
                             machine_operand_ref *operand) {
  machine_function *function = mir_current()->function;
  LLVMModuleRef module = mir_visible_module(mir_current());
  LLVMValueRef variable = LLVMGetNamedGlobal(module, name);
  if (!*name || g_str_has_prefix(name, "llvm."))
    return bad_argument("name", "the name of a symbol", "'%s'", name);
  if (variable && LLVMIsThreadLocal(variable))
    return bad_argument("name", "a symbol with a fixed address", "the thread-local '%s'", name);
  LLVMValueRef global =
      mir_usable_symbol(mir_current(), variable ?: LLVMGetNamedFunction(module, name));
  machine_value value = {MACHINE_SYMBOL, .offset = offset, .global = global, .symbol = name};
  *operand = engine_machine_make_operand(function, &value);
  return OK;
}
