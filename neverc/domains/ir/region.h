// Blocks on their way into a function of their own. See outlining.c.
#pragma once

#include "domains/ir/builder.h"

typedef struct region {
  ir_builder *builder;
  LLVMValueRef origin, part;
  // The only way in.
  LLVMValueRef first;
  // The set has the same blocks as the list.
  ir_block_list blocks;
  GHashTable *members;
  // The block that takes the region's place, and the one that the new function starts with.
  LLVMBasicBlockRef site, entry;
  // The blocks outside that it leads to, each by the number that the new function returns.
  ir_block_list exits;
  // What it uses from outside, and the index of each plus one.
  ir_value_list inputs;
  GHashTable *input_numbers;
} region;

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator.
#define each_in_region(each, self)                                                                 \
  for (size_t block_index = 0; block_index < (self)->blocks.count; block_index++)                  \
    ir_each_instruction (each, ir_block((self)->blocks.items[block_index]))
// NOLINTEND(bugprone-macro-parentheses)

// For an instruction or a block.
static inline bool region_has(const region *self, LLVMValueRef value) {
  return g_hash_table_contains(
      self->members, engine_ir_opcode(value) ? LLVMGetInstructionParent(value) : (void *)value);
}

// Whether the value belongs to the rest of the old function.
static inline bool region_needs(const region *self, LLVMValueRef value) {
  return LLVMIsAArgument(value) || (engine_ir_opcode(value) && !region_has(self, value));
}

static inline LLVMValueRef region_parameter_for(const region *self, LLVMValueRef value) {
  size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(self->input_numbers, value));
  return number ? LLVMGetParam(self->part, number - 1) : NULL;
}

// Has the debug records outside describe `load`, which may be null, in place of the value.
void region_export_to_records(const region *self, LLVMValueRef value, LLVMValueRef load);
// Call it once the blocks are in the new function.
void region_move_debug_info(const region *self);
