#include "domains/mir/signatures.h"

#include "domains/ir/specialisation.h"
#include "domains/mc/check.h"
#include "domains/mc/machine.h"
#include "domains/mir/backend.h"
#include "domains/mir/journal.h"
#include "domains/mir/parts.h"
#include "domains/target/names.h"
#include "domains/target/registers.h"
#include "host/results.h"

#include <llvm-c/Core.h>

#define IS_NAMED(subject, opcode, ...) opcode_matches((subject)->tables, opcode, NAMES(__VA_ARGS__))

static NevercStatus refuse_control_flow(const mir_subject *subject, unsigned opcode) {
  return fail(NEVERC_STATUS_INVALID_ARGUMENT,
              "%s changes control flow, which a machine pass cannot; do that in an IR pass",
              engine_target_opcode_name(subject->tables, opcode));
}

static bool is_address_load(const mir_subject *subject, unsigned opcode) {
  const back_end_description *back_end = architecture_of(subject->tables)->back_end;
  if (!back_end->address_load)
    return false;
  target_variant variant = machine_variant();
  return g_strcmp0(back_end->address_load(&variant),
                   engine_target_opcode_name(subject->tables, opcode)) == 0;
}

NevercStatus mir_check_opcode(const mir_subject *subject, unsigned opcode) {
  const char *name = engine_target_opcode_name(subject->tables, opcode);
  if (opcode_has_flag(subject->tables, opcode, "call") ||
      opcode_has_flag(subject->tables, opcode, "terminator"))
    return refuse_control_flow(subject, opcode);
  target_opcode description = engine_target_describe_opcode(subject->tables, opcode);
  for (unsigned i = 0; i < description.implicit_use_count; i++)
    TRY(mir_check_exists(subject, description.implicit_uses[i]));
  for (unsigned i = 0; i < description.implicit_definition_count; i++)
    TRY(mir_check_exists(subject, description.implicit_definitions[i]));
  machine_function_facts facts = engine_machine_describe_function(subject->function);
  if (!description.is_pseudo ||
      (facts.has_virtual_registers && IS_NAMED(subject, opcode, "COPY")) ||
      (facts.is_ssa && !facts.is_generic && is_address_load(subject, opcode)) ||
      (facts.is_generic &&
       IS_NAMED(subject, opcode, "G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR")))
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT,
              "%s is a pseudo-instruction that cannot be built here; use a real one", name);
}

static bool takes_register(const mir_subject *subject, unsigned opcode, unsigned index) {
  return describe_operand_of(subject->tables, opcode, index).kind == TARGET_OPERAND_REGISTER ||
         IS_NAMED(subject, opcode, "COPY");
}

static const char *describe_operand(const mir_subject *subject, unsigned opcode, unsigned index) {
  int class = describe_operand_of(subject->tables, opcode, index).register_class;
  if (class >= 0)
    return result_printf("a %s register", engine_target_class_name(subject->tables, class));
  return takes_register(subject, opcode, index) ? "a register" : "an immediate";
}

const char *mir_describe_operands(const mir_subject *subject, unsigned opcode) {
  const char *text = "";
  for (unsigned i = 0; i < engine_target_describe_opcode(subject->tables, opcode).operand_count;
       i++)
    text = result_printf("%s%s%s", text, i ? ", " : "", describe_operand(subject, opcode, i));
  return text;
}

bool mir_can_allocate(const mir_subject *subject, unsigned register_class) {
  unsigned count = 0;
  const uint16_t *members = engine_target_class_members(subject->tables, register_class, &count);
  for (unsigned i = 0; i < count; i++)
    if (register_width_of(subject->tables, members[i]).bank &&
        engine_machine_register_exists(subject->function, members[i]) &&
        !engine_machine_register_is_reserved(subject->function, members[i]))
      return true;
  return false;
}

static bool fit_virtual(const mir_subject *subject, int class, const machine_value *value) {
  int own = engine_machine_register_class(subject->function, value->reg);
  if (class < 0 || value->subregister)
    return true;
  int common = own < 0 ? -1 : engine_machine_common_class(subject->function, own, class);
  if (common < 0 || (common != own && !mir_can_allocate(subject, common)))
    return false;
  if (common != own)
    mir_apply((mir_step){MIR_CONSTRAINED, .reg = value->reg, .number = common});
  return true;
}

static bool fit_register(const mir_subject *subject, unsigned opcode, unsigned index,
                         machine_value *value) {
  target_operand operand = describe_operand_of(subject->tables, opcode, index);
  bool is_def = index < engine_target_describe_opcode(subject->tables, opcode).definition_count ||
                (operand.is_optional_definition && value->reg);
  // "undef" means one thing on a read and another on a write, so it is kept only in the same role.
  bool is_undef = value->is_undef && value->is_def == is_def;
  *value = (machine_value){MACHINE_REGISTER, value->reg, value->subregister, is_def,
                           .is_undef = is_undef};
  if (!takes_register(subject, opcode, index))
    return false;
  if (!value->reg)
    return may_omit_register(subject->tables, opcode, index);
  if (mir_is_virtual(value->reg))
    return fit_virtual(subject, operand.register_class, value);
  return operand.register_class < 0
             ? IS_NAMED(subject, opcode, "COPY")
             : engine_target_class_contains(subject->tables, operand.register_class, value->reg);
}

static bool fit_stack_slot(const mir_subject *subject, unsigned opcode, unsigned index,
                           const machine_value *value) {
  if (engine_machine_describe_function(subject->function).frame_is_final ||
      engine_machine_describe_stack_object(subject->function, (int)value->number).is_dead)
    return false;
  return architecture_of(subject->tables)
      ->back_end->takes_stack_slot(subject->tables, opcode, index);
}

static bool fit(const mir_subject *subject, unsigned opcode, unsigned index, machine_value *value) {
  switch (value->kind) {
  case MACHINE_REGISTER: return fit_register(subject, opcode, index, value);
  case MACHINE_IMMEDIATE: return !takes_register(subject, opcode, index);
  case MACHINE_SYMBOL:
  case MACHINE_CONSTANT_POOL:
    return architecture_of(subject->tables)
        ->back_end->takes_symbol(subject->tables, opcode, index, &value->target_flags);
  case MACHINE_STACK_SLOT: return fit_stack_slot(subject, opcode, index, value);
  default: return false;
  }
}

NevercStatus mir_fit_operand(const mir_subject *subject, unsigned opcode, unsigned index,
                             machine_value *value) {
  if (fit(subject, opcode, index, value))
    return OK;
  const char *found = value->kind == MACHINE_REGISTER ? mir_register_name(subject, value->reg)
                                                      : mir_kind_name(value->kind);
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "operand %u of %s: expected %s, got %s", index,
              engine_target_opcode_name(subject->tables, opcode),
              describe_operand(subject, opcode, index), found);
}

static unsigned first_of_class(const mir_subject *subject, unsigned class) {
  unsigned count = 0;
  const uint16_t *members = engine_target_class_members(subject->tables, class, &count);
  return count ? members[0] : 0;
}

// LLVM aborts on a copy that the target has no instruction for.
static NevercStatus check_copy(const mir_subject *subject, const machine_value *values) {
  register_width widths[2];
  bool is_plain = !values[0].subregister && !values[1].subregister;
  for (size_t i = 0; i < 2; i++) {
    unsigned reg = values[i].reg;
    int class = mir_is_virtual(reg) ? engine_machine_register_class(subject->function, reg) : -1;
    // The verifier compares the type of a generic register with the other side.
    if (mir_is_virtual(reg) && class < 0)
      return OK;
    widths[i] =
        register_width_of(subject->tables, class < 0 ? reg : first_of_class(subject, class));
  }
  if (is_plain && widths[0].bank && widths[0].register_class == widths[1].register_class)
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT,
              "COPY takes two whole general or vector registers of one width, not %s and %s",
              mir_register_name(subject, values[0].reg), mir_register_name(subject, values[1].reg));
}

// For checking the encoding: virtual registers, symbols and slots have no final value yet, so each
// gets one that is always valid.
static mc_operand placeholder_for(const mir_subject *subject, unsigned opcode, unsigned index,
                                  const machine_value *value) {
  int class = describe_operand_of(subject->tables, opcode, index).register_class;
  if (class < 0)
    return (mc_operand){MC_IMMEDIATE,
                        .value = value->kind == MACHINE_IMMEDIATE ? value->number : 0};
  if (value->kind == MACHINE_STACK_SLOT)
    return (mc_operand){
        MC_REGISTER,
        .value = register_named(subject->tables,
                                architecture_of(subject->tables)->registers->stack_pointer)};
  bool is_known = value->kind == MACHINE_REGISTER && !mir_is_virtual(value->reg);
  return (mc_operand){MC_REGISTER, .value = is_known ? value->reg : first_of_class(subject, class)};
}

static NevercStatus check_code(const mir_subject *subject, mc_code *code) {
  const architecture *target = architecture_of(subject->tables);
  const char *name = engine_target_opcode_name(subject->tables, code->opcode);
  if (name_matches(name, target->instructions->reserved_opcodes))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "only the back end can make %s", name);
  if (target->instructions->reserved_opcodes)
    return OK;
  if (has_register_list(subject->tables, code->opcode))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s takes a list of registers; use insert_assembly",
                name);
  if (target->instructions->control_flow &&
      target->instructions->control_flow(subject->tables, code))
    return refuse_control_flow(subject, code->opcode);
  if (target->back_end->encode_numbers && !target->back_end->encode_numbers(subject->tables, code))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s: the immediate is out of range", name);
  return mc_check_code(code);
}

NevercStatus mir_check_operands(const mir_subject *subject, unsigned opcode,
                                const machine_value *values) {
  if (IS_NAMED(subject, opcode, "COPY"))
    return check_copy(subject, values);
  if (is_address_load(subject, opcode) && !values[1].global)
    return bad_argument("operands", "a variable or a function that the module declares",
                        "another operand");
  target_opcode description = engine_target_describe_opcode(subject->tables, opcode);
  mc_code code = {opcode, .operand_count = description.operand_count};
  bool is_ssa = engine_machine_describe_function(subject->function).is_ssa;
  for (unsigned i = 0; i < description.operand_count; i++) {
    int tied = describe_operand_of(subject->tables, opcode, i).tied_to;
    if (tied >= 0 && values[tied].reg != values[i].reg &&
        !(is_ssa && mir_is_virtual(values[i].reg) && mir_is_virtual(values[tied].reg)))
      return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                  "operands %d and %u of %s must be the same register", tied, i,
                  engine_target_opcode_name(subject->tables, opcode));
    if (!description.is_pseudo)
      code.operands[i] =
          tied >= 0 ? code.operands[tied] : placeholder_for(subject, opcode, i, &values[i]);
  }
  return description.is_pseudo ? OK : check_code(subject, &code);
}

// LLVM gives internal functions the convention "fast".
static unsigned convention_of_callee(const mir_subject *subject, const machine_value *callee) {
  bool is_known = LLVMIsAFunction(callee->global) != NULL;
  unsigned convention = is_known ? LLVMGetFunctionCallConv(callee->global) : LLVMCCallConv;
  const calls_description *calls = architecture_of(subject->tables)->calls;
  return convention == LLVMFastCallConv && calls && calls->fast_is_c ? LLVMCCallConv : convention;
}

// The arguments are in the old callee's registers by now, and the caller relies on those that the
// old callee preserves.
static NevercStatus check_callee_change(const mir_subject *subject, machine_instruction *call,
                                        const machine_value *old, const machine_value *value) {
  GHashTable *moves = subject->owner->argument_moves;
  bool has_own_registers =
      moves && old->global != value->global &&
      (g_hash_table_contains(moves, old->global) || g_hash_table_contains(moves, value->global));
  if (!has_own_registers &&
      convention_of_callee(subject, old) == convention_of_callee(subject, value))
    return ir_check_redirectable(LLVMIsAFunction(mir_visible_symbol(subject, old->global)),
                                 LLVMIsAFunction(mir_visible_symbol(subject, value->global)));
  return fail(
      NEVERC_STATUS_INVALID_ARGUMENT,
      "the new callee of '%s' has another calling convention; redirect the call in an IR pass",
      mir_quote(call));
}

NevercStatus mir_check_access(const mir_subject *subject, unsigned opcode,
                              const machine_value *value) {
  LLVMValueRef variable = LLVMIsAGlobalVariable(mir_visible_symbol(subject, value->global));
  if (!variable)
    return OK;
  return ir_check_accessible(variable, opcode_has_flag(subject->tables, opcode, "may_load"),
                             opcode_has_flag(subject->tables, opcode, "may_store"));
}

NevercStatus mir_check_symbol_change(const mir_subject *subject, machine_instruction *instruction,
                                     const machine_value *old, const machine_value *value) {
  bool is_thread_local =
      old->global && LLVMIsAGlobalVariable(old->global) && LLVMIsThreadLocal(old->global);
  // The expansions of most pseudo-instructions expect the symbol that they were made for.
  bool is_opaque =
      engine_target_describe_opcode(subject->tables, engine_machine_opcode(instruction))
          .is_pseudo &&
      !engine_machine_describe_instruction(instruction).is_call;
  if (is_thread_local || is_opaque)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the symbol in '%s' cannot be changed",
                mir_quote(instruction));
  if (!engine_machine_describe_instruction(instruction).is_call)
    return old->global == value->global
               ? OK
               : mir_check_access(subject, engine_machine_opcode(instruction), value);
  if (value->offset)
    return bad_argument("operand", "a call target without an offset", "one with an offset");
  return check_callee_change(subject, instruction, old, value);
}
