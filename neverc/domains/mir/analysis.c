// The MIR_ANALYSIS table. No edit changes control flow, so dominators and loops stay valid.
#include "domains/mir/liveness.h"
#include "domains/mir/neutral_code.h"
#include "domains/target/names.h"
#include "slots/mir.h"

NevercStatus mir_analysis_get_live_ins(machine_block_ref block, name_list *registers) {
  for (unsigned reg; (reg = engine_machine_live_in(block, registers->count));)
    list_add(registers, mir_register_name(mir_current(), reg));
  return OK;
}

NevercStatus mir_analysis_is_live(machine_instruction_ref instruction, const char *name,
                                  bool *is_live) {
  unsigned reg = 0;
  TRY(target_find_register(mir_current()->tables, name, &reg));
  *is_live = mir_is_live(mir_current(), engine_machine_block_of(instruction), instruction, reg);
  return OK;
}

NevercStatus mir_analysis_get_free_registers(machine_instruction_ref instruction,
                                             const char *register_class, name_list *registers) {
  mir_subject *subject = mir_current();
  unsigned class = 0;
  TRY(register_class ? target_find_class(subject->tables, register_class, &class)
                     : mir_general_class(subject, &class));
  unsigned count = 0;
  const uint16_t *members = engine_target_class_members(subject->tables, class, &count);
  for (unsigned i = 0; i < count; i++)
    if (!engine_machine_register_is_reserved(subject->function, members[i]) &&
        !mir_is_live(subject, engine_machine_block_of(instruction), instruction, members[i]))
      list_add(registers, mir_register_name(subject, members[i]));
  return OK;
}

static NevercStatus find_users(machine_function *function, const char *name, bool writers,
                               machine_instruction_list *instructions) {
  unsigned reg = 0;
  TRY(mir_find_register(mir_current(), name, &reg));
  g_autoptr(GPtrArray) operands = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  engine_machine_register_operands(function, reg, operands);
  for (unsigned i = 0; i < operands->len; i++) {
    machine_instruction *owner = engine_machine_operand_owner(operands->pdata[i]);
    if (engine_machine_read(operands->pdata[i]).is_def == writers && g_hash_table_add(seen, owner))
      list_add(instructions, owner);
  }
  return OK;
}

NevercStatus mir_analysis_get_definitions(machine_function_ref function, const char *name,
                                          machine_instruction_list *instructions) {
  return find_users(function, name, true, instructions);
}

NevercStatus mir_analysis_get_uses(machine_function_ref function, const char *name,
                                   machine_instruction_list *instructions) {
  return find_users(function, name, false, instructions);
}

static machine_flow *flow(void) {
  mir_subject *subject = mir_current();
  if (!subject->flow)
    subject->flow = engine_machine_flow_new(subject->function);
  return subject->flow;
}

NevercStatus mir_analysis_get_immediate_dominator(machine_block_ref block,
                                                  machine_block_ref *dominator) {
  *dominator = engine_machine_immediate_dominator(flow(), block);
  return OK;
}

NevercStatus mir_analysis_dominates(machine_block_ref block, machine_block_ref other,
                                    bool *dominates) {
  *dominates = engine_machine_dominates(flow(), block, other);
  return OK;
}

NevercStatus mir_analysis_get_loops(machine_function_ref function, machine_loop_list *loops) {
  for (machine_block *block = NULL; (block = engine_machine_next_block(function, block));) {
    machine_loop *loop = engine_machine_loop_of(flow(), block);
    if (loop && engine_machine_loop_block(loop, 0) == block)
      list_add(loops, loop);
  }
  return OK;
}

NevercStatus mir_analysis_get_loop(machine_block_ref block, machine_loop_ref *loop) {
  *loop = engine_machine_loop_of(flow(), block);
  return OK;
}

NevercStatus mir_analysis_get_loop_blocks(machine_loop_ref loop, machine_block_list *blocks) {
  for (machine_block *each; (each = engine_machine_loop_block(loop, blocks->count));)
    list_add(blocks, each);
  return OK;
}

NevercStatus mir_analysis_get_loop_parent(machine_loop_ref loop, machine_loop_ref *parent) {
  *parent = engine_machine_loop_parent(loop);
  return OK;
}

NevercStatus mir_analysis_get_loop_depth(machine_loop_ref loop, uint32_t *depth) {
  for (; loop; loop = engine_machine_loop_parent(loop))
    ++*depth;
  return OK;
}
