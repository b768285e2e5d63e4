// Beginning and ending transactions on IR, and positioning them.

#include "domains/ir/builder.h"

#include "domains/ir/applied_edits.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/passes.h"

static NevercStatus verify(transaction *self) {
  size_t mark = ((ir_builder *)self)->mark;
  if (ir_journal_get()->subject->loop && ir_journal_bits_since(mark) & IR_CHANGED_CONTROL_FLOW)
    return fail(NEVERC_STATUS_VERIFICATION_FAILED,
                "blocks and edges cannot change at this phase, where LLVM is working on a loop");
  return ir_verify_since(mark);
}

static void ended(transaction *self, bool committed) {
  if (!committed || (self->outer && self->outer->type == self->type))
    return;
  unsigned changes = ir_journal_bits_since(((ir_builder *)self)->mark) & IR_CHANGE_BITS;
  ir_journal_get()->subject->changes |= changes;
  if (changes)
    ir_note_editor();
}

static bool has_changes(const transaction *self) {
  return ir_journal_bits_since(((const ir_builder *)self)->mark) & IR_CHANGE_BITS;
}

static void rewind_journal(void *mark) {
  ir_journal_rewind(*(size_t *)mark);
}

static NevercStatus begin(LLVMModuleRef module, LLVMValueRef function, ir_builder **result) {
  static const transaction_type type = {sizeof(ir_builder), verify, ended, has_changes};
  ir_subject *subject;
  if (frame_subject(current_scope, &ir_subject_type, &subject) != OK || !subject->editable ||
      subject->module != module)
    return fail(NEVERC_STATUS_INVALID_STATE, "the IR can only be read at this phase");
  if (function && subject->function && function != subject->function)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "this callback may change only '%s', not '%s', at this phase",
                ir_name(subject->function), ir_name(function));
  ir_journal_open(subject);
  ir_builder *builder = *result = transaction_begin(&type);
  builder->module = module;
  builder->context = LLVMGetModuleContext(module);
  builder->limit = function ? function : subject->function;
  builder->mark = ir_journal_mark();
  undo_log(rewind_journal, &builder->mark, sizeof builder->mark);
  return OK;
}

NevercStatus ir_builder_edit_function(ir_operand_ref function, ir_builder_ref *builder) {
  return begin(LLVMGetGlobalParent(function), function, builder);
}

NevercStatus ir_builder_edit_naked(ir_operand_ref function, ir_builder_ref *builder) {
  TRY(ir_builder_edit_function(function, builder));
  (*builder)->open_if_naked = function;
  return OK;
}

NevercStatus ir_builder_edit_module(ir_module_ref module, ir_builder_ref *builder) {
  return begin(module, NULL, builder);
}

NevercStatus ir_builder_commit(ir_builder_ref builder) {
  return transaction_commit(&builder->base);
}

NevercStatus ir_builder_rollback(ir_builder_ref builder) {
  return transaction_rollback(&builder->base);
}

NevercStatus ir_check_may_edit(const ir_builder *builder, const char *argument,
                               LLVMValueRef value) {
  TRY(ir_check_open(builder));
  LLVMValueRef holder = LLVMIsAGlobalValue(value) ? value : ir_function_of(value);
  if (holder && holder == builder->limit)
    return OK;
  if (!holder || LLVMGetGlobalParent(holder) != builder->module)
    return bad_argument(argument, "a part of the module", "%s", ir_describe(value));
  if (g_str_has_prefix(ir_name(holder), "llvm."))
    return bad_argument(argument, "a part of the program", "LLVM's own %s", ir_describe(value));
  if (builder->limit && !LLVMIsAGlobalVariable(holder) && !LLVMIsDeclaration(holder))
    return bad_argument(argument, result_printf("a part of '%s'", ir_name(builder->limit)),
                        "one of another function, '%s'", ir_name(holder));
  return OK;
}

NevercStatus ir_check_unlimited(const ir_builder *builder, const char *what) {
  TRY(ir_check_open(builder));
  if (builder->limit)
    return fail(
        NEVERC_STATUS_INVALID_STATE,
        "a transaction on one function cannot %s; edit the module, at a phase that has all of it",
        what);
  return OK;
}

static ir_position position_at_start(LLVMBasicBlockRef block) {
  LLVMValueRef first = ir_first_insertion_point(block);
  return first ? ir_position_before(first) : ir_position_at_end(block);
}

NevercStatus ir_check_position(ir_builder *builder, LLVMValueRef *function) {
  TRY(ir_check_open(builder));
  ir_position *position = &builder->position;
  // The first position is found late, as that means passing all the allocas.
  if (!position->block && builder->limit && !LLVMIsDeclaration(builder->limit))
    *position = position_at_start(LLVMGetEntryBasicBlock(builder->limit));
  if (!position->block)
    return fail(NEVERC_STATUS_INVALID_STATE, "the builder has no position yet");
  if (scope_is_erased(position->before ? (void *)position->before : (void *)position->block))
    return fail(NEVERC_STATUS_INVALID_STATE, "the builder's position has been erased");
  *function = LLVMGetBasicBlockParent(ir_position_block(position));
  if (*function != builder->open_if_naked && ir_is_naked(*function))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "'%s' " IR_NAKED_REFUSAL
                "; leave it out, or use `edit_naked` to change its assembly",
                ir_name(*function));
  return OK;
}

NevercStatus ir_check_insertion(ir_builder *builder, LLVMValueRef *function) {
  TRY(ir_check_position(builder, function));
  if (!builder->position.before && LLVMGetBasicBlockTerminator(builder->position.block))
    return fail(NEVERC_STATUS_INVALID_STATE, "the position is after the block's terminator, %s",
                ir_describe(LLVMGetBasicBlockTerminator(builder->position.block)));
  return OK;
}

void ir_step_position_past(ir_builder *builder, LLVMValueRef instruction) {
  if (builder->position.before != instruction)
    return;
  builder->position.block = LLVMGetInstructionParent(instruction);
  builder->position.before = LLVMGetNextInstruction(instruction);
}

NevercStatus ir_builder_position_before(ir_builder_ref builder, ir_operand_ref instruction) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  builder->position = ir_position_before(instruction);
  return OK;
}

NevercStatus ir_builder_position_after(ir_builder_ref builder, ir_operand_ref instruction) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  if (LLVMIsAInvokeInst(instruction)) {
    builder->position = ir_position_at_head(ir_split_edge(instruction, 0));
    return OK;
  }
  if (ir_is_terminator(instruction))
    return bad_argument("instruction", "one that does not end its block", "%s",
                        ir_describe(instruction));
  builder->position = ir_position_after(instruction);
  return OK;
}

NevercStatus ir_builder_position_at_start(ir_builder_ref builder, ir_operand_ref block) {
  TRY(ir_check_may_edit(builder, "block", block));
  builder->position = position_at_start(ir_block(block));
  return OK;
}

NevercStatus ir_builder_position_at_end(ir_builder_ref builder, ir_operand_ref block) {
  TRY(ir_check_may_edit(builder, "block", block));
  builder->position = ir_position_at_end(ir_block(block));
  return OK;
}
