#include "domains/ir/funclets.h"

#include "domains/ir/attribute_lists.h"
#include "domains/ir/operands.h"
#include "engine/ir_funclets.h"

// Each block with a pad that it runs under, or null for the function itself.
typedef struct membership {
  LLVMBasicBlockRef block;
  LLVMValueRef pad;
} membership;
typedef RESULT_LIST(membership) membership_list;

static void add_membership(LLVMBasicBlockRef block, LLVMBasicBlockRef first, void *data) {
  list_add((membership_list *)data, (membership){block, ir_pad_of(first)});
}

// The entries of one block are adjacent.
static membership_list memberships(LLVMValueRef function) {
  membership_list all = {};
  if (engine_ir_uses_funclets(function))
    engine_ir_each_funclet_block(function, add_membership, &all);
  return all;
}

NevercStatus ir_core_get_funclets(ir_operand_ref function, ir_funclet_block_list *blocks) {
  membership_list all = memberships(function);
  for (size_t i = 0; i < all.count; i++)
    list_add(blocks, (NevercIRFuncletBlock){seal_ir_block(ir_block_value(all.items[i].block)),
                                            seal_ir_instruction(all.items[i].pad)});
  return OK;
}

static bool needs_funclet(LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
    return false;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  bool is_intrinsic = LLVMIsAFunction(callee) && LLVMGetIntrinsicID(callee);
  return !LLVMIsAInlineAsm(callee) && !(is_intrinsic && ir_has_attribute(callee, "nounwind"));
}

static void replace_call(LLVMValueRef call, LLVMValueRef pad) {
  ir_position before = ir_position_before(call);
  LLVMValueRef copy = ir_insert(&before, engine_ir_call_in_funclet(call, pad));
  const char *name = result_string(ir_name(call));
  ir_replace_uses(call, copy, NULL);
  ir_replace_in_records(call, copy);
  ir_erase(call);
  if (*name)
    ir_set_name(copy, name);
}

static NevercStatus refuse(LLVMValueRef instruction, const char *reason) {
  return fail(NEVERC_STATUS_VERIFICATION_FAILED,
              "in '%s', %s %s; on this target each exception handler needs blocks of its own (see "
              "`funclets`)",
              ir_name(ir_function_of(instruction)), ir_describe(instruction), reason);
}

// A `ret` has to be outside all handlers, and a `catchret` or `cleanupret` in its own.
static NevercStatus check_exit(LLVMValueRef terminator, LLVMValueRef pad) {
  bool leaves_pad = LLVMIsACatchReturnInst(terminator) || LLVMIsACleanupReturnInst(terminator);
  if (leaves_pad ? LLVMGetOperand(terminator, 0) != pad : pad && LLVMIsAReturnInst(terminator))
    return refuse(terminator, "is reached by a jump into or out of an exception handler");
  return OK;
}

static NevercStatus settle_block(membership member, bool is_shared) {
  TRY(check_exit(LLVMGetBasicBlockTerminator(member.block), member.pad));
  for (LLVMValueRef each = LLVMGetFirstInstruction(member.block), next; each; each = next) {
    next = LLVMGetNextInstruction(each);
    if (!needs_funclet(each) || engine_ir_funclet_of_call(each) == member.pad)
      continue;
    if (is_shared)
      return refuse(each, "is reached from inside and from outside an exception handler");
    replace_call(each, member.pad);
  }
  return OK;
}

static bool is_dead_end_with_call(LLVMBasicBlockRef block) {
  if (!LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)) || ir_pad_of(block))
    return false;
  ir_each_instruction (instruction, block)
    if (needs_funclet(instruction))
      return true;
  return false;
}

// Moves one edge, with its values in the phis, from a block to its copy.
static void move_edge(ir_use edge, LLVMBasicBlockRef block, LLVMBasicBlockRef copy) {
  LLVMValueRef source = ir_block_value(LLVMGetInstructionParent(edge.user));
  LLVMValueRef twin = LLVMGetFirstInstruction(copy);
  ir_each_phi (phi, block) {
    int entry = ir_find_entry(phi, source);
    ir_add_entry(twin, LLVMGetOperand(phi, entry), source);
    ir_remove_entry(phi, entry);
    twin = LLVMGetNextInstruction(twin);
  }
  ir_set_operand(edge.user, edge.index, ir_block_value(copy));
}

// A plugin may send all its failed checks to one block. Each funclet gets a copy of that.
static void copy_for_each_funclet(LLVMBasicBlockRef block, GHashTable *pads) {
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  ir_uses edges = ir_collect_uses(ir_block_value(block));
  for (size_t i = 0; i < edges.count; i++) {
    if (!ir_is_terminator(edges.items[i].user))
      continue;
    void *pad = g_hash_table_lookup(pads, LLVMGetInstructionParent(edges.items[i].user));
    if (!g_hash_table_contains(copies, pad))
      g_hash_table_insert(copies, pad, g_hash_table_size(copies) ? ir_copy_block(block) : block);
    LLVMBasicBlockRef copy = g_hash_table_lookup(copies, pad);
    if (copy != block)
      move_edge(edges.items[i], block, copy);
  }
}

static void unshare_dead_ends(membership_list all) {
  g_autoptr(GHashTable) pads = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) shared = g_ptr_array_new();
  for (size_t i = 0; i < all.count; i++)
    if (!g_hash_table_insert(pads, all.items[i].block, all.items[i].pad) &&
        (!shared->len || shared->pdata[shared->len - 1] != all.items[i].block))
      g_ptr_array_add(shared, all.items[i].block);
  for (size_t i = 0; i < shared->len; i++)
    if (is_dead_end_with_call(shared->pdata[i]))
      copy_for_each_funclet(shared->pdata[i], pads);
}

static NevercStatus settle_function(LLVMValueRef function) {
  if (!engine_ir_uses_funclets(function))
    return OK;
  unshare_dead_ends(memberships(function));
  membership_list all = memberships(function);
  for (size_t i = 0; i < all.count; i++)
    TRY(settle_block(all.items[i], i > 0 && all.items[i - 1].block == all.items[i].block));
  return OK;
}

NevercStatus ir_settle_funclets(const ir_journal *journal) {
  for (size_t i = 0; i < journal->edited_functions->len; i++) {
    const ir_edited_function *owner = journal->edited_functions->pdata[i];
    if (!scope_is_erased(owner->function))
      TRY(settle_function(owner->function));
  }
  return OK;
}
