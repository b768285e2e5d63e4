#include "domains/ir/order.h"

// 0 for none.
static uint64_t stored_rank(GHashTable *ranks, LLVMValueRef instruction) {
  return (uintptr_t)g_hash_table_lookup(ranks, instruction);
}

// Moves past `steps` instructions, then on to one that has a rank, and counts those it passes.
static LLVMValueRef widen(GHashTable *ranks, LLVMValueRef edge, LLVMValueRef (*step)(LLVMValueRef),
                          uint64_t steps, uint64_t *count) {
  for (uint64_t taken = 0; edge && (taken < steps || !stored_rank(ranks, edge)); taken++) {
    edge = step(edge);
    ++*count;
  }
  return edge;
}

// Spreads ranks evenly over a window around the instruction, which doubles until it has room.
static void assign_ranks(GHashTable *ranks, LLVMValueRef instruction) {
  LLVMValueRef before = LLVMGetPreviousInstruction(instruction);
  LLVMValueRef after = LLVMGetNextInstruction(instruction);
  uint64_t count = 1, low, gap;
  for (uint64_t steps = 0;; steps = count) {
    before = widen(ranks, before, LLVMGetPreviousInstruction, steps, &count);
    after = widen(ranks, after, LLVMGetNextInstruction, steps, &count);
    low = before ? stored_rank(ranks, before) : 0;
    gap = ((after ? stored_rank(ranks, after) : UINT64_MAX) - low) / (count + 1);
    if (gap >= count)
      break;
  }
  LLVMValueRef each = before ? LLVMGetNextInstruction(before)
                             : LLVMGetFirstInstruction(LLVMGetInstructionParent(instruction));
  for (; each != after; each = LLVMGetNextInstruction(each))
    g_hash_table_insert(ranks, each, (void *)(uintptr_t)(low += gap));
}

bool ir_comes_before(LLVMValueRef first, LLVMValueRef second) {
  if (LLVMGetNextInstruction(first) == second)
    return true;
  GHashTable *ranks = ir_journal_get()->ranks;
  if (!stored_rank(ranks, first))
    assign_ranks(ranks, first);
  if (!stored_rank(ranks, second))
    assign_ranks(ranks, second);
  return stored_rank(ranks, first) < stored_rank(ranks, second);
}

void ir_forget_rank(LLVMValueRef instruction) {
  g_hash_table_remove(ir_journal_get()->ranks, instruction);
}
