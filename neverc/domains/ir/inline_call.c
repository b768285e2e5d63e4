// Inlining one call. LLVM's inliner cannot be undone, so it works in a function of its own, whose
// blocks then come over by the usual steps.

#include "domains/ir/attribute_lists.h"
#include "domains/ir/operands.h"
#include "domains/ir/withdrawal.h"
#include "engine/ir_funclets.h"
#include "engine/ir_transplant.h"

static bool differ_in(LLVMValueRef caller, LLVMValueRef callee, const char *name) {
  return ir_find_attribute(caller, LLVMAttributeFunctionIndex, name) !=
         ir_find_attribute(callee, LLVMAttributeFunctionIndex, name);
}

static const char *obstacle(LLVMValueRef call, LLVMValueRef callee) {
  LLVMValueRef caller = ir_function_of(call);
  if (ir_value_type(callee) != ir_value_type(call))
    return "the call does not have the callee's type";
  if (ir_is_naked(callee) || ir_is_naked(caller))
    return "one of the two is naked";
  if (ir_has_attribute(callee, "presplitcoroutine"))
    return "it is a coroutine";
  if (ir_is_must_tail(call))
    return "the call is `musttail`";
  // These also decide how the calls in the body pass vectors.
  if (differ_in(caller, callee, "target-features") || differ_in(caller, callee, "target-cpu"))
    return "the two are for different processors";
  if (engine_ir_uses_funclets(callee) ||
      (LLVMIsAInvokeInst(call) && engine_ir_uses_funclets(caller)))
    return "it unwinds through funclets";
  if (!ir_is_finished(callee))
    return "it is midway through an edit";
  return engine_ir_inlining_obstacle(call);
}

static NevercStatus check_inlinable(const ir_builder *builder, LLVMValueRef call) {
  TRY(ir_check_may_edit(builder, "call", call));
  LLVMValueRef callee = ir_direct_callee(call);
  if (!callee || LLVMIsDeclaration(callee))
    return bad_argument("call", "a direct call to a function with a body", "%s", ir_describe(call));
  LLVMValueRef pad = LLVMIsAInvokeInst(call) ? ir_pad_of(LLVMGetUnwindDest(call)) : call;
  if (!LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(call)) || !pad ||
      !LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(pad)))
    return bad_argument("call", "one in finished code", "one whose blocks are still being built");
  const char *reason = obstacle(call, callee);
  return reason ? fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' cannot be inlined into '%s': %s",
                       ir_name(callee), ir_name(ir_function_of(call)), reason)
                : OK;
}

// What the inliner has made, once it is in the caller.
typedef struct expansion {
  LLVMValueRef ret, resume;
  ir_instruction_list slots;
} expansion;

static void survey(expansion *self, LLVMBasicBlockRef block) {
  ir_each_instruction (each, block) {
    self->ret = LLVMIsAReturnInst(each) ? each : self->ret;
    self->resume = LLVMIsAResumeInst(each) ? each : self->resume;
    if (ir_is_static_alloca(each))
      list_add(&self->slots, each);
    for (unsigned i = 0; i < ir_operand_count(each); i++)
      ir_track_constant(LLVMGetOperand(each, i));
  }
}

static expansion expand(LLVMValueRef call, ir_block_list *blocks) {
  LLVMValueRef caller = ir_function_of(call), host = engine_ir_expand_call(call);
  // These are intrinsics that the inliner has declared.
  for (LLVMValueRef each = host; (each = LLVMGetNextFunction(each));)
    ir_adopt_global(each);
  if (LLVMHasPersonalityFn(host) && !LLVMHasPersonalityFn(caller))
    ir_give_personality(caller, LLVMGetPersonalityFn(host));
  for (unsigned i = 0; i < LLVMCountParams(host); i++)
    LLVMReplaceAllUsesWith(LLVMGetParam(host, i), LLVMGetOperand(call, i));
  expansion self = {};
  ir_each_block (block, host) {
    survey(&self, block);
    list_add(blocks, ir_block_value(block));
  }
  LLVMBasicBlockRef last = LLVMGetInstructionParent(call);
  for (size_t i = 0; i < blocks->count; i++)
    last = ir_adopt_block(ir_block(blocks->items[i]), last);
  LLVMDeleteFunction(host);
  return self;
}

static void replace_with_jump(LLVMValueRef terminator, LLVMBasicBlockRef target) {
  ir_position end = ir_position_before(terminator);
  ir_insert(&end, LLVMBuildBr(ir_factory(), target));
  ir_erase(terminator);
}

// What the callee does not catch goes on just behind the `invoke`'s landing pad.
static NevercStatus forward_resume(ir_builder *builder, LLVMValueRef invoke, LLVMValueRef resume) {
  LLVMValueRef pad = ir_pad_of(LLVMGetUnwindDest(invoke)), handler;
  TRY(ir_builder_split(builder, LLVMGetNextInstruction(pad), &handler));
  LLVMBasicBlockRef landing = LLVMGetInstructionParent(pad),
                    from = LLVMGetInstructionParent(invoke);
  ir_position top = ir_position_for_phi(ir_block(handler));
  for (LLVMValueRef each = pad; each; each = LLVMGetPreviousInstruction(each)) {
    int entry = each == pad ? 0 : ir_find_entry(each, ir_block_value(from));
    if (entry < 0)
      return bad_argument("call", "one in finished code", "one that a phi has no value for");
    LLVMValueRef merged = ir_insert(&top, LLVMBuildPhi(ir_factory(), LLVMTypeOf(each), ""));
    ir_replace_uses(each, merged, NULL);
    ir_add_entry(merged, each, ir_block_value(landing));
    ir_add_entry(merged, LLVMGetOperand(each == pad ? resume : each, entry),
                 ir_block_value(LLVMGetInstructionParent(resume)));
  }
  ir_forget_edge(from, landing);
  replace_with_jump(resume, ir_block(handler));
  return OK;
}

static NevercStatus inline_call(ir_builder *builder, LLVMValueRef call, ir_block_list *blocks) {
  LLVMValueRef caller = ir_function_of(call), rest;
  if (LLVMIsAInvokeInst(call))
    rest = ir_block_value(ir_split_edge(call, 0));
  else
    TRY(ir_builder_split(builder, LLVMGetNextInstruction(call), &rest));
  ir_save_attributes(caller);
  engine_ir_merge_attributes(caller, ir_direct_callee(call));
  expansion body = expand(call, blocks);
  ir_position entry = ir_position_for_phi(LLVMGetEntryBasicBlock(caller));
  for (size_t i = 0; i < body.slots.count; i++)
    ir_move(body.slots.items[i], &entry);
  if (LLVMIsAInvokeInst(call))
    TRY(forward_resume(builder, call, body.resume));
  if (ir_operand_count(body.ret)) {
    ir_replace_uses(call, LLVMGetOperand(body.ret, 0), NULL);
    ir_replace_in_records(call, LLVMGetOperand(body.ret, 0));
  }
  replace_with_jump(body.ret, ir_block(rest));
  LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(call));
  if (builder->position.before == call || builder->position.before == end)
    builder->position = ir_position_at_head(ir_block(rest));
  if (end != call)
    ir_erase(call);
  replace_with_jump(end, ir_block(blocks->items[0]));
  return OK;
}

NevercStatus ir_builder_inline_call(ir_builder_ref builder, ir_operand_ref call,
                                    ir_block_list *blocks) {
  TRY(check_inlinable(builder, call));
  LLVMValueRef caller = ir_function_of(call);
  bool is_stale = ir_awaits_withdrawal(ir_direct_callee(call));
  size_t mark = ir_journal_mark();
  TRY(ir_journal_keep_if(mark, inline_call(builder, call, blocks)));
  ir_journal_mark_neutral(mark);
  if (is_stale)
    ir_log_redefinition(caller);
  return OK;
}
