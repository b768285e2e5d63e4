// Replacing, erasing, moving and cloning.

#include "domains/ir/operands.h"
#include "domains/ir/specialisation.h"

static NevercStatus check_replaceable(const ir_builder *builder, LLVMValueRef value) {
  TRY(ir_check_may_edit(builder, "value", value));
  if (LLVMValueIsBasicBlock(value))
    return bad_argument("value", "one that is no block (see `set_successor`)", "a block");
  return LLVMIsAGlobalValue(value) ? ir_check_unlimited(builder, "replace a global") : OK;
}

// Under KCFI, a call through a pointer checks the type that its target was compiled with.
static void inherit_type_id(LLVMValueRef function, LLVMValueRef heir) {
  if (LLVMIsAFunction(heir) && ir_value_type(heir) == ir_value_type(function) &&
      !engine_ir_metadata(heir, IR_MD_kcfi_type))
    ir_set_metadata(heir, IR_MD_kcfi_type, engine_ir_metadata(function, IR_MD_kcfi_type));
}

static NevercStatus replace_uses(const ir_builder *builder, LLVMValueRef value,
                                 ir_operand_ref replacement, GHashTable *keep) {
  TRY(check_replaceable(builder, value));
  TRY(ir_take(builder, ir_function_of(value), "replacement", &replacement, LLVMTypeOf(value)));
  if (replacement == value)
    return bad_argument("replacement", "another value", "the same");
  if (LLVMIsAGlobalVariable(value))
    TRY(ir_check_swappable(value));
  else if (LLVMIsAAllocaInst(value))
    ir_drop_lifetime(value); // Its replacement need not even be a slot.
  else if (LLVMIsAFunction(value))
    inherit_type_id(value, replacement);
  ir_replace_uses(value, replacement, keep);
  // While the value is in use, it is still the better one to show in a debugger.
  if (!LLVMIsAGlobalValue(value) && !LLVMGetFirstUse(value))
    ir_replace_in_records(value, replacement);
  return OK;
}

NevercStatus ir_builder_replace_uses(ir_builder_ref builder, ir_operand_ref value,
                                     ir_operand_ref replacement, ir_instruction_list keep) {
  g_autoptr(GHashTable) kept = keep.count ? g_hash_table_new(NULL, NULL) : NULL;
  for (size_t i = 0; i < keep.count; i++)
    g_hash_table_add(kept, keep.items[i]);
  return replace_uses(builder, value, replacement, kept);
}

static NevercStatus check_erasable(const ir_builder *builder, const char *argument,
                                   LLVMValueRef value) {
  TRY(ir_check_may_edit(builder, argument, value));
  if (LLVMIsAFunction(value) || LLVMIsAGlobalVariable(value))
    return ir_check_unlimited(builder, "erase a global");
  if (LLVMValueIsBasicBlock(value) && ir_is_entry(ir_block(value)))
    return bad_argument(argument, "a block that can go", "the entry block");
  if (!LLVMValueIsBasicBlock(value) && !engine_ir_opcode(value))
    return bad_argument(argument, "an instruction, block, function or variable", "%s",
                        ir_describe(value));
  return OK;
}

// An instruction or global that uses the value, if only through constants. Else null.
static LLVMValueRef live_user(LLVMValueRef value) {
  ir_each_use (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!ir_is_compound_constant(user) || (user = live_user(user)))
      return user;
  }
  return NULL;
}

// The value, or else a part of it, that something still uses. Else null.
static LLVMValueRef used_part(LLVMValueRef value) {
  LLVMValueRef part = live_user(value) ? value : NULL;
  if (LLVMValueIsBasicBlock(value)) {
    ir_each_instruction (instruction, ir_block(value))
      part = part ? part : used_part(instruction);
  } else if (LLVMIsAFunction(value)) {
    ir_each_block (block, value)
      part = part ? part : used_part(ir_block_value(block));
  }
  return part;
}

static void leave_successors(LLVMValueRef value) {
  LLVMValueRef terminator =
      LLVMValueIsBasicBlock(value) ? LLVMGetBasicBlockTerminator(ir_block(value)) : NULL;
  for (unsigned i = 0; terminator && i < LLVMGetNumSuccessors(terminator); i++)
    ir_forget_edge(ir_block(value), LLVMGetSuccessor(terminator, i));
}

// On failure it rewinds to `mark`, before it describes what is in the way.
static NevercStatus erase_group(ir_builder *builder, const char *argument, ir_value_list values,
                                size_t mark) {
  for (size_t i = 0; i < values.count; i++)
    leave_successors(values.items[i]);
  for (size_t i = 0; i < values.count; i++)
    ir_drop_references(values.items[i]);
  for (size_t i = 0; i < values.count; i++) {
    LLVMValueRef part = used_part(values.items[i]);
    LLVMValueRef user = part ? live_user(part) : NULL;
    if (user) {
      ir_journal_rewind(mark);
      return bad_argument(argument, "one that nothing uses", "%s, used by %s", ir_describe(part),
                          ir_describe(user));
    }
  }
  for (size_t i = 0; i < values.count; i++) {
    if (scope_is_erased(values.items[i]))
      continue;
    ir_step_position_past(builder, values.items[i]);
    ir_remove(values.items[i]);
  }
  return OK;
}

NevercStatus ir_builder_erase(ir_builder_ref builder, ir_value_list values) {
  TRY(ir_check_open(builder));
  for (size_t i = 0; i < values.count; i++)
    TRY(check_erasable(builder, "values", values.items[i]));
  return erase_group(builder, "values", values, ir_journal_mark());
}

NevercStatus ir_builder_replace(ir_builder_ref builder, ir_operand_ref value,
                                ir_operand_ref replacement) {
  TRY(check_erasable(builder, "value", value));
  size_t mark = ir_journal_mark();
  TRY(replace_uses(builder, value, replacement, NULL));
  return erase_group(builder, "value", (ir_value_list){&value, 1, 1}, mark);
}

NevercStatus ir_builder_set_operand(ir_builder_ref builder, ir_operand_ref instruction,
                                    uint32_t index, ir_operand_ref value) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  TRY(check_index("index", index, ir_operand_count(instruction)));
  LLVMValueRef old = LLVMGetOperand(instruction, index);
  if (LLVMValueIsBasicBlock(old))
    return bad_argument("index", "that of no block (see `set_successor`)", "%u", index);
  TRY(ir_take(builder, ir_function_of(instruction), "value", &value, LLVMTypeOf(old)));
  ir_set_operand(instruction, index, value);
  // Some constants have to be constant, or lie in a range; a phi's values may have to agree.
  if (LLVMIsAPHINode(instruction) || LLVMIsALandingPadInst(instruction) ||
      LLVMIsAGetElementPtrInst(instruction) || LLVMIsAInlineAsm(old))
    ir_require_verifier(instruction);
  return OK;
}

// Where the instruction, or a copy of it, would go.
static NevercStatus take_placed(ir_builder *builder, LLVMValueRef instruction,
                                ir_position *position) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  if (ir_function_of(instruction) != function)
    return bad_argument("instruction", result_printf("one of '%s'", ir_name(function)),
                        "one of another function, '%s'", ir_name(ir_function_of(instruction)));
  *position = LLVMIsAPHINode(instruction)
                  ? ir_position_for_phi(ir_position_block(&builder->position))
                  : builder->position;
  return OK;
}

NevercStatus ir_builder_move(ir_builder_ref builder, ir_operand_ref instruction) {
  ir_position position;
  TRY(take_placed(builder, instruction, &position));
  ir_move(instruction, &position);
  return OK;
}

NevercStatus ir_builder_clone(ir_builder_ref builder, ir_operand_ref instruction,
                              ir_operand_ref *copy) {
  ir_position position;
  TRY(take_placed(builder, instruction, &position));
  *copy = ir_insert_copy(&position, ir_copy_instruction(instruction));
  return OK;
}
