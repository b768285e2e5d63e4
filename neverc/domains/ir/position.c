// Positions, and the debug locations that they give to new instructions.

#include "domains/ir/steps.h"

#include <llvm-c/DebugInfo.h>

// In a function with debug information a call must have a location, if only line 0.
static LLVMMetadataRef location_near(LLVMBasicBlockRef block, LLVMValueRef neighbour) {
  LLVMMetadataRef location = neighbour ? LLVMInstructionGetDebugLoc(neighbour) : NULL;
  LLVMValueRef function = LLVMGetBasicBlockParent(block);
  if (location || !LLVMGetSubprogram(function))
    return location;
  return LLVMDIBuilderCreateDebugLocation(LLVMGetValueContext(function), 0, 0,
                                          LLVMGetSubprogram(function), NULL);
}

// The block of a `catchswitch` can hold no code, which goes to its first handler instead.
static ir_position with_room(ir_position position) {
  if (!LLVMIsACatchSwitchInst(position.before))
    return position;
  unsigned first_handler = LLVMGetUnwindDest(position.before) ? 1 : 0;
  return ir_position_at_head(LLVMGetSuccessor(position.before, first_handler));
}

ir_position ir_position_before(LLVMValueRef instruction) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  return with_room((ir_position){block, ir_skip_block_head(instruction), false,
                                 location_near(block, instruction)});
}

ir_position ir_position_after(LLVMValueRef instruction) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  return with_room((ir_position){block, ir_skip_block_head(LLVMGetNextInstruction(instruction)),
                                 true, location_near(block, instruction)});
}

ir_position ir_position_at_head(LLVMBasicBlockRef block) {
  LLVMValueRef first = ir_skip_block_head(LLVMGetFirstInstruction(block));
  return (ir_position){block, first, true, location_near(block, first)};
}

ir_position ir_position_at_end(LLVMBasicBlockRef block) {
  return with_room((ir_position){block, LLVMGetBasicBlockTerminator(block), false,
                                 location_near(block, LLVMGetLastInstruction(block))});
}

ir_position ir_position_for_phi(LLVMBasicBlockRef block) {
  LLVMValueRef first = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(first))
    first = LLVMGetNextInstruction(first);
  return (ir_position){block, first, true, NULL};
}

LLVMBasicBlockRef ir_position_block(const ir_position *position) {
  return position->before ? LLVMGetInstructionParent(position->before) : position->block;
}
