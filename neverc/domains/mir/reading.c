// The slots that read machine functions, blocks and instructions.
#include "domains/mir/parts.h"
#include "domains/mir/stack_depth.h"
#include "domains/mir/subject.h"
#include "domains/target/names.h"
#include "host/symbol_names.h"
#include "slots/ir.h"
#include "slots/mir.h"

#include <llvm-c/Core.h>

const char *mir_function_name(machine_function *function) {
  size_t length = 0;
  return LLVMGetValueName2(engine_machine_describe_function(function).source, &length);
}

const char *mir_opcode_name(const mir_subject *subject, machine_instruction *instruction) {
  return engine_target_opcode_name(subject->tables, engine_machine_opcode(instruction));
}

const char *mir_quote(machine_instruction *instruction) {
  mir_subject *subject = mir_current();
  if (!subject->printer)
    subject->printer = engine_machine_printer_new(subject->function);
  return result_take(engine_machine_print_instruction(subject->printer, instruction));
}

void machine_function_locate(machine_function_ref function, source_place *place) {
  place->symbol = mir_function_name(function);
}

void machine_instruction_locate(machine_instruction_ref instruction, source_place *place) {
  source_place found = {};
  engine_machine_locate(instruction, &found);
  if (found.line)
    *place = found;
  else
    machine_function_locate(mir_current()->function, place);
}

NevercStatus mir_get_function_name(machine_function_ref function, const char **name) {
  *name = mir_function_name(function);
  return OK;
}

NevercStatus mir_get_demangled_name(machine_function_ref function, const char **name) {
  *name = result_take(symbol_demangled(mir_function_name(function)));
  return OK;
}

NevercStatus mir_get_ir_function(machine_function_ref function, ir_operand_ref *source) {
  LLVMValueRef own = engine_machine_describe_function(function).source;
  // The back end makes some functions itself.
  *source = mir_visible_symbol(mir_current(), own) ?: own;
  return OK;
}

NevercStatus mir_get_blocks(machine_function_ref function, machine_block_list *blocks) {
  for (machine_block *block = NULL; (block = engine_machine_next_block(function, block));)
    list_add(blocks, block);
  return OK;
}

NevercStatus mir_get_function_instructions(machine_function_ref function,
                                           machine_instruction_list *instructions) {
  for (machine_block *block = NULL; (block = engine_machine_next_block(function, block));)
    TRY(mir_get_instructions(block, instructions));
  return OK;
}

NevercStatus mir_is_ssa(machine_function_ref function, bool *is_ssa) {
  *is_ssa = engine_machine_describe_function(function).is_ssa;
  return OK;
}

NevercStatus mir_has_virtual_registers(machine_function_ref function, bool *has_them) {
  *has_them = engine_machine_describe_function(function).has_virtual_registers;
  return OK;
}

NevercStatus mir_get_stack_frame(machine_function_ref function, NevercStackFrame *frame) {
  machine_function_facts facts = engine_machine_describe_function(function);
  name_list saved = {};
  for (unsigned reg; (reg = engine_machine_saved_register(function, saved.count));)
    list_add(&saved, mir_register_name(mir_current(), reg));
  *frame = (NevercStackFrame){facts.frame_is_final,   facts.frame_size, facts.frame_alignment,
                              facts.frame_is_dynamic, facts.has_calls,  {saved.items, saved.count}};
  if (!facts.frame_is_final && mir_is_past_frame_layout(&facts))
    mir_measure_bare_frame(mir_current(), frame);
  return OK;
}

NevercStatus mir_get_stack_objects(machine_function_ref function, stack_object_list *objects) {
  machine_function_facts facts = engine_machine_describe_function(function);
  // LLVM counts offsets from above the return address.
  int64_t bias = architecture_of(mir_current()->tables)->stack->return_address_size;
  for (int index = facts.first_stack_object; index < facts.stack_object_limit; index++) {
    machine_stack_object object = engine_machine_describe_stack_object(function, index);
    int64_t offset = facts.frame_is_final ? object.offset + bias : 0;
    if (!object.is_dead)
      list_add(objects,
               (NevercStackObject){index, object.size, object.alignment, offset, object.is_spill});
  }
  return OK;
}

NevercStatus mir_print_function(machine_function_ref function, const char **text) {
  *text = result_take(engine_machine_print_function(function));
  return OK;
}

NevercStatus mir_get_block_number(machine_block_ref block, uint32_t *number) {
  *number = engine_machine_block_number(block);
  return OK;
}

NevercStatus mir_get_instructions(machine_block_ref block, machine_instruction_list *instructions) {
  for (machine_instruction *each = NULL; (each = engine_machine_next(block, each));)
    list_add(instructions, each);
  return OK;
}

NevercStatus mir_get_predecessors(machine_block_ref block, machine_block_list *blocks) {
  for (machine_block *each; (each = engine_machine_predecessor(block, blocks->count));)
    list_add(blocks, each);
  return OK;
}

NevercStatus mir_get_successors(machine_block_ref block, machine_block_list *blocks) {
  for (machine_block *each; (each = engine_machine_successor(block, blocks->count));)
    list_add(blocks, each);
  return OK;
}

NevercStatus mir_print_block(machine_block_ref block, const char **text) {
  *text = result_take(engine_machine_print_block(block));
  return OK;
}

NevercStatus mir_get_opcode(machine_instruction_ref instruction, NevercName *opcode) {
  *opcode = mir_opcode_name(mir_current(), instruction);
  return OK;
}

NevercStatus mir_get_operands(machine_instruction_ref instruction, machine_operand_list *operands) {
  unsigned count = engine_machine_describe_instruction(instruction).explicit_count;
  for (unsigned i = 0; i < count; i++)
    list_add(operands, engine_machine_operand_at(instruction, i));
  return OK;
}

NevercStatus mir_get_implicit_operands(machine_instruction_ref instruction,
                                       machine_operand_list *operands) {
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  for (unsigned i = facts.explicit_count; i < facts.operand_count; i++)
    list_add(operands, engine_machine_operand_at(instruction, i));
  return OK;
}

NevercStatus mir_get_block(machine_instruction_ref instruction, machine_block_ref *block) {
  *block = engine_machine_block_of(instruction);
  return OK;
}

NevercStatus mir_get_flags(machine_instruction_ref instruction, name_list *flags) {
  NevercNameList common =
      target_opcode_flags(mir_current()->tables, engine_machine_opcode(instruction));
  for (size_t i = 0; i < common.Count; i++)
    list_add(flags, common.Items[i]);
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  if (facts.in_prologue)
    list_add(flags, "prologue");
  if (facts.in_epilogue)
    list_add(flags, "epilogue");
  return OK;
}

NevercStatus mir_is_call(machine_instruction_ref instruction, bool *is_call) {
  *is_call = engine_machine_describe_instruction(instruction).is_call;
  return OK;
}

NevercStatus mir_is_return(machine_instruction_ref instruction, bool *is_return) {
  *is_return = engine_machine_describe_instruction(instruction).is_return;
  return OK;
}

NevercStatus mir_is_meta(machine_instruction_ref instruction, bool *is_meta) {
  *is_meta = engine_machine_describe_instruction(instruction).is_meta;
  return OK;
}

NevercStatus mir_print_instruction(machine_instruction_ref instruction, const char **text) {
  *text = mir_quote(instruction);
  return OK;
}

NevercStatus mir_get_next(machine_instruction_ref instruction, machine_instruction_ref *next) {
  *next = engine_machine_next(engine_machine_block_of(instruction), instruction);
  return OK;
}

NevercStatus mir_get_previous(machine_instruction_ref instruction,
                              machine_instruction_ref *previous) {
  *previous = engine_machine_previous(engine_machine_block_of(instruction), instruction);
  return OK;
}

NevercStatus mir_is_terminator(machine_instruction_ref instruction, bool *terminator) {
  *terminator = engine_machine_describe_instruction(instruction).is_terminator;
  return OK;
}

NevercStatus mir_get_terminator(machine_block_ref block, machine_instruction_ref *terminator) {
  machine_instruction *last = engine_machine_previous(block, NULL);
  if (last && engine_machine_describe_instruction(last).is_terminator)
    *terminator = last;
  return OK;
}

NevercStatus mir_get_instruction_function(machine_instruction_ref, machine_function_ref *function) {
  *function = mir_current()->function;
  return OK;
}

NevercStatus mir_get_block_function(machine_block_ref, machine_function_ref *function) {
  *function = mir_current()->function;
  return OK;
}

NevercStatus mir_get_instruction_location(machine_instruction_ref instruction,
                                          NevercIRLocation *location) {
  source_place place = {};
  engine_machine_locate(instruction, &place);
  if (place.file)
    *location = (NevercIRLocation){result_string(place.file), place.line, place.column};
  return OK;
}

NevercStatus mir_get_block_location(machine_block_ref block, NevercIRLocation *location) {
  for (machine_instruction *each = NULL;
       !location->Line && (each = engine_machine_next(block, each));)
    TRY(mir_get_instruction_location(each, location));
  if (!location->Line)
    *location = (NevercIRLocation){};
  return OK;
}

NevercStatus mir_get_function_location(machine_function_ref function, NevercIRLocation *location) {
  return ir_core_get_location(engine_machine_describe_function(function).source, location);
}
