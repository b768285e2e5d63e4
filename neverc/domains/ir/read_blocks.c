// Reading blocks, the edges between them, and finding instructions.

#include "domains/ir/values.h"

bool ir_is_entry(LLVMBasicBlockRef block) {
  return !LLVMGetPreviousBasicBlock(block);
}

bool ir_is_static_alloca(LLVMValueRef instruction) {
  return LLVMIsAAllocaInst(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
         ir_is_entry(LLVMGetInstructionParent(instruction));
}

bool ir_is_address_taken(LLVMBasicBlockRef block) {
  ir_each_use (use, ir_block_value(block))
    if (LLVMIsABlockAddress(LLVMGetUser(use)))
      return engine_ir_is_constant_used(LLVMGetUser(use));
  return false;
}

bool ir_belongs_to_entry(LLVMValueRef instruction) {
  if (LLVMIsAIntrinsicInst(instruction))
    return g_str_equal(ir_name(LLVMGetCalledValue(instruction)), "llvm.localescape");
  return ir_is_static_alloca(instruction);
}

static bool is_pad(LLVMValueRef instruction) {
  return LLVMIsALandingPadInst(instruction) || LLVMIsAFuncletPadInst(instruction);
}

LLVMValueRef ir_pad_of(LLVMBasicBlockRef block) {
  LLVMValueRef first = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(first))
    first = LLVMGetNextInstruction(first);
  return is_pad(first) || LLVMIsACatchSwitchInst(first) ? first : NULL;
}

LLVMValueRef ir_skip_block_head(LLVMValueRef instruction) {
  while (LLVMIsAPHINode(instruction) || is_pad(instruction))
    instruction = LLVMGetNextInstruction(instruction);
  return instruction;
}

LLVMValueRef ir_first_insertion_point(LLVMBasicBlockRef block) {
  LLVMValueRef instruction = ir_skip_block_head(LLVMGetFirstInstruction(block));
  while (ir_belongs_to_entry(instruction))
    instruction = LLVMGetNextInstruction(instruction);
  return instruction;
}

LLVMBasicBlockRef ir_unfinished_block(LLVMValueRef function) {
  ir_each_block (block, function)
    if (!LLVMGetBasicBlockTerminator(block))
      return block;
  return NULL;
}

// Walking LLVM's lists mostly waits for memory. What was allocated next tends to be visited soon.
static void prefetch_neighbours(const void *node) {
  enum { LINE = 64, FIRST = 8 * LINE, LAST = 10 * LINE };
  for (size_t ahead = FIRST; ahead <= LAST; ahead += LINE)
    __builtin_prefetch((const char *)node + ahead);
}

NevercStatus ir_core_get_blocks(ir_operand_ref function, ir_block_list *blocks) {
  ir_each_block (block, function) {
    prefetch_neighbours(block);
    __builtin_prefetch(LLVMGetFirstInstruction(block));
    list_add(blocks, ir_block_value(block));
  }
  return OK;
}

NevercStatus ir_core_get_instructions(ir_operand_ref block, ir_instruction_list *instructions) {
  ir_each_instruction (instruction, ir_block(block)) {
    prefetch_neighbours(instruction);
    list_add(instructions, instruction);
  }
  return OK;
}

NevercStatus ir_core_get_function_instructions(ir_operand_ref function,
                                               ir_instruction_list *instructions) {
  ir_each_block (block, function)
    TRY(ir_core_get_instructions(ir_block_value(block), instructions));
  return OK;
}

typedef struct opcode_set {
  bool has[IR_OPCODE_LIMIT];
} opcode_set;

static NevercStatus parse_opcodes(string_list names, opcode_set *set) {
  for (size_t i = 0; i < names.count; i++) {
    unsigned opcode;
    TRY(ir_find_name("opcode", names.items[i], engine_ir_opcode_name, 1, IR_OPCODE_LIMIT, &opcode));
    set->has[opcode] = true;
  }
  return OK;
}

static void add_matches(LLVMValueRef function, const opcode_set *set, ir_instruction_list *found) {
  ir_each_block (block, function)
    ir_each_instruction (instruction, block)
      if (set->has[engine_ir_opcode(instruction)])
        list_add(found, instruction);
}

NevercStatus ir_core_find_in_function(ir_operand_ref function, string_list opcodes,
                                      ir_instruction_list *instructions) {
  opcode_set set = {};
  TRY(parse_opcodes(opcodes, &set));
  add_matches(function, &set, instructions);
  return OK;
}

NevercStatus ir_core_find_in_module(ir_module_ref module, string_list opcodes,
                                    ir_instruction_list *instructions) {
  opcode_set set = {};
  TRY(parse_opcodes(opcodes, &set));
  ir_each_function (function, module)
    add_matches(function, &set, instructions);
  return OK;
}

NevercStatus ir_core_get_phis(ir_operand_ref block, ir_phi_list *phis) {
  ir_each_phi (phi, ir_block(block))
    list_add(phis, phi);
  return OK;
}

NevercStatus ir_core_get_terminator(ir_operand_ref block, ir_operand_ref *terminator) {
  *terminator = LLVMGetBasicBlockTerminator(ir_block(block));
  return OK;
}

NevercStatus ir_core_get_first_insertion_point(ir_operand_ref block, ir_operand_ref *instruction) {
  *instruction = ir_first_insertion_point(ir_block(block));
  return OK;
}

NevercStatus ir_core_get_predecessors(ir_operand_ref block, ir_block_list *predecessors) {
  ir_each_use (use, block)
    if (engine_ir_opcode(LLVMGetUser(use)))
      list_add(predecessors, ir_block_value(LLVMGetInstructionParent(LLVMGetUser(use))));
  return OK;
}

NevercStatus ir_core_get_successors(ir_operand_ref value, ir_block_list *successors) {
  LLVMValueRef terminator =
      LLVMValueIsBasicBlock(value) ? LLVMGetBasicBlockTerminator(ir_block(value)) : value;
  for (unsigned i = 0; ir_is_terminator(terminator) && i < LLVMGetNumSuccessors(terminator); i++)
    list_add(successors, ir_block_value(LLVMGetSuccessor(terminator, i)));
  return OK;
}

NevercStatus ir_core_is_address_taken(ir_operand_ref block, bool *taken) {
  *taken = ir_is_address_taken(ir_block(block));
  return OK;
}

NevercStatus ir_core_is_landing_pad(ir_operand_ref block, bool *pad) {
  *pad = ir_pad_of(ir_block(block)) != NULL;
  return OK;
}
