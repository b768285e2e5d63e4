// The TARGET table.
#include "slots/target.h"
#include "domains/target/names.h"
#include "domains/target/variant.h"

NevercStatus target_get_target(scope_ref, target_ref *target) {
  return target_current(target);
}

NevercStatus target_get_triple(target_ref, const char **triple) {
  *triple = result_string(current_target_spec()->triple);
  return OK;
}

NevercStatus target_get_architecture(target_ref target, const char **architecture) {
  *architecture = architecture_of(target)->names[0];
  return OK;
}

NevercStatus target_get_cpu(target_ref, const char **cpu) {
  const char *named = current_target_spec()->cpu;
  *cpu = result_string(named && *named ? named : "generic");
  return OK;
}

NevercStatus target_get_features(target_ref, string_list *features) {
  const target_spec *machine = current_target_spec();
  const char *asked = target_join_features(
      machine->features, machine->features ? g_strv_length((char **)machine->features) : 0);
  // A link-time module has its own triple. Elsewhere, options such as -mthumb may have changed it.
  const char *triple = current_task && current_task->kind == TASK_LTO
                           ? machine->triple
                           : target_current_variant().triple;
  g_auto(GStrv) enabled = engine_target_enabled_features(triple, machine->cpu ?: "", asked);
  for (char **each = enabled; *each; each++)
    list_add(features, result_string(*each));
  return OK;
}

NevercStatus target_get_data_layout(target_ref, const char **layout) {
  *layout = result_take(engine_target_data_layout(current_target_spec()->triple));
  return OK;
}

NevercStatus target_get_opcodes(target_ref target, name_list *opcodes) {
  for (unsigned opcode = 0; opcode < engine_target_opcode_count(target); opcode++)
    list_add(opcodes, engine_target_opcode_name(target, opcode));
  return OK;
}

NevercStatus target_get_registers(target_ref target, name_list *registers) {
  for (unsigned reg = 1; reg < engine_target_register_count(target); reg++)
    list_add(registers, engine_target_register_name(target, reg));
  return OK;
}

static NevercNameList register_names(target_ref target, const uint16_t *registers, unsigned count) {
  name_list names = {};
  for (unsigned i = 0; i < count; i++)
    list_add(&names, engine_target_register_name(target, registers[i]));
  return (NevercNameList){names.items, names.count};
}

static NevercOpcodeOperand describe_operand(target_ref target, unsigned opcode, unsigned index) {
  target_operand operand = describe_operand_of(target, opcode, index);
  const char *kind = operand.kind == TARGET_OPERAND_REGISTER ? "register"
                     : operand.kind == TARGET_OPERAND_LABEL  ? "label"
                                                             : "immediate";
  const char *class =
      operand.register_class < 0 ? NULL : engine_target_class_name(target, operand.register_class);
  return (NevercOpcodeOperand){kind, class, operand.tied_to};
}

NevercStatus target_get_opcode_info(target_ref target, const char *name, NevercOpcodeInfo *info) {
  unsigned opcode = 0;
  TRY(target_find_opcode(target, name, &opcode));
  target_opcode description = engine_target_describe_opcode(target, opcode);
  NevercOpcodeOperand *operands = result_alloc(description.operand_count * sizeof *operands);
  for (unsigned i = 0; i < description.operand_count; i++)
    operands[i] = describe_operand(target, opcode, i);
  *info = (NevercOpcodeInfo){
      engine_target_opcode_name(target, opcode),
      target_opcode_flags(target, opcode),
      {operands, description.operand_count},
      description.definition_count,
      register_names(target, description.implicit_uses, description.implicit_use_count),
      register_names(target, description.implicit_definitions,
                     description.implicit_definition_count)};
  return OK;
}

NevercStatus target_get_register_info(target_ref target, const char *name,
                                      NevercRegisterInfo *info) {
  unsigned reg = 0;
  TRY(target_find_register(target, name, &reg));
  name_list parts = {};
  for (unsigned part = 1; part < engine_target_register_count(target); part++)
    if (part != reg && engine_target_register_contains(target, reg, part))
      list_add(&parts, engine_target_register_name(target, part));
  name_list classes = {};
  for (unsigned class = 0; class < engine_target_class_count(target); class++)
    if (engine_target_class_contains(target, class, reg))
      list_add(&classes, engine_target_class_name(target, class));
  *info = (NevercRegisterInfo){engine_target_register_name(target, reg),
                               engine_target_register_dwarf_number(target, reg),
                               {parts.items, parts.count},
                               {classes.items, classes.count}};
  return OK;
}

NevercStatus target_get_register_class_info(target_ref target, const char *name,
                                            NevercRegisterClassInfo *info) {
  unsigned class = 0;
  TRY(target_find_class(target, name, &class));
  unsigned count = 0;
  const uint16_t *members = engine_target_class_members(target, class, &count);
  *info = (NevercRegisterClassInfo){engine_target_class_name(target, class),
                                    engine_target_class_bits(target, class),
                                    register_names(target, members, count)};
  return OK;
}

NevercStatus target_do_registers_overlap(target_ref target, const char *left, const char *right,
                                         bool *overlap) {
  unsigned first = 0;
  unsigned second = 0;
  TRY(target_find_register(target, left, &first));
  TRY(target_find_register(target, right, &second));
  *overlap = engine_target_registers_overlap(target, first, second);
  return OK;
}
