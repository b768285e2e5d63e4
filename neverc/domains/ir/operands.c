#include "domains/ir/operands.h"

// In bytes. The back ends take time in proportion to both.
enum { VALUE_SIZE_LIMIT = 1 << 16 };
static const double MEMORY_SIZE_LIMIT = 0x1p31;

NevercStatus ir_wrong_type(const char *argument, const char *expected, LLVMValueRef value) {
  return bad_argument(argument, expected, "%s", ir_type_text(LLVMTypeOf(value)));
}

// The inliner deletes the functions that it has emptied at its end, whatever refers to them by
// then.
static bool awaits_deletion(LLVMValueRef value) {
  LLVMValueRef current = ir_journal_get()->subject->function;
  if (!current || value == current || !LLVMIsAFunction(value) || LLVMIsDeclaration(value) ||
      LLVMGetLinkage(value) == LLVMExternalLinkage)
    return false;
  return LLVMIsAUnreachableInst(LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(value)));
}

// A constant outlives the erasure of a global or block that it is built from.
static NevercStatus check_constant(const ir_builder *builder, const char *argument,
                                   LLVMValueRef part) {
  if (scope_is_erased(part))
    return fail_argument(NEVERC_STATUS_ERASED_HANDLE, argument, "a constant of existing parts",
                         "one that refers to something erased");
  if (LLVMIsAGlobalValue(part) && LLVMGetGlobalParent(part) != builder->module)
    return bad_argument(argument, "a value of this module", "%s", ir_describe(part));
  if (LLVMIsAGlobalValue(part) && g_str_has_prefix(ir_name(part), "llvm."))
    return bad_argument(argument, "a value with an address", "LLVM's own %s", ir_describe(part));
  if (awaits_deletion(part))
    return bad_argument(argument, "a function that stays", "%s, which is about to be deleted",
                        ir_describe(part));
  for (unsigned i = 0; ir_is_compound_constant(part) && i < ir_operand_count(part); i++)
    TRY(check_constant(builder, argument, LLVMGetOperand(part, i)));
  return OK;
}

static NevercStatus check_reachable(const ir_builder *builder, LLVMValueRef function,
                                    const char *argument, LLVMValueRef value) {
  LLVMValueRef home = ir_function_of(value);
  if (home && !function)
    return bad_argument(argument, "a constant", "%s", ir_describe(value));
  if (home && home != function)
    return bad_argument(argument, result_printf("a value of '%s'", ir_name(function)),
                        "one of another function, '%s'", ir_name(home));
  if (home)
    return OK;
  if (LLVMGetValueContext(value) != builder->context)
    return bad_argument(argument, "a value of this module", "%s", ir_describe(value));
  if (LLVMIsAInlineAsm(value))
    return bad_argument(argument, "a value", "inline assembly, which can only be called");
  return check_constant(builder, argument, value);
}

NevercStatus ir_take(const ir_builder *builder, LLVMValueRef function, const char *argument,
                     ir_operand_ref *operand, LLVMTypeRef type) {
  if (ir_is_literal(*operand))
    return type ? ir_literal_constant(argument, operand, type)
                : bad_argument(argument, "a value with a type",
                               "a plain number; give it one with `constant`");
  TRY(check_reachable(builder, function, argument, *operand));
  if (type && LLVMTypeOf(*operand) != type)
    return ir_wrong_type(argument, ir_type_text(type), *operand);
  if (!type && !LLVMTypeIsSized(LLVMTypeOf(*operand)))
    return ir_wrong_type(argument, "a value that holds data", *operand);
  return OK;
}

NevercStatus ir_take_pair(const ir_builder *builder, LLVMValueRef function,
                          const char *const arguments[2], ir_operand_ref operands[2],
                          LLVMTypeRef type) {
  int typed = ir_is_literal(operands[0]) && !ir_is_literal(operands[1]);
  TRY(ir_take(builder, function, arguments[typed], &operands[typed], type));
  return ir_take(builder, function, arguments[!typed], &operands[!typed],
                 LLVMTypeOf(operands[typed]));
}

NevercStatus ir_take_index(const ir_builder *builder, LLVMValueRef function, const char *argument,
                           ir_operand_ref *operand) {
  TRY(ir_take(builder, function, argument, operand,
              ir_is_literal(*operand) ? LLVMInt64TypeInContext(builder->context) : NULL));
  return ir_is_kind(LLVMTypeOf(*operand), LLVMIntegerTypeKind)
             ? OK
             : ir_wrong_type(argument, "an integer", *operand);
}

NevercStatus ir_constant_index(const char *argument, LLVMValueRef index, uint64_t limit,
                               unsigned *value) {
  if (!LLVMIsAConstantInt(index) || LLVMGetIntTypeWidth(LLVMTypeOf(index)) > 64 ||
      LLVMConstIntGetZExtValue(index) >= limit)
    return bad_argument(argument, result_printf("a constant below %lu", limit), "%s",
                        ir_describe(index));
  *value = LLVMConstIntGetZExtValue(index);
  return OK;
}

NevercStatus ir_take_pointer(const ir_builder *builder, LLVMValueRef function, const char *argument,
                             LLVMValueRef pointer) {
  TRY(ir_take(builder, function, argument, &pointer, NULL));
  return ir_is_kind(LLVMTypeOf(pointer), LLVMPointerTypeKind)
             ? OK
             : ir_wrong_type(argument, "ptr", pointer);
}

NevercStatus ir_take_block(LLVMValueRef function, const char *argument, LLVMValueRef block) {
  if (ir_function_of(block) != function)
    return bad_argument(argument, result_printf("a block of '%s'", ir_name(function)),
                        "one of another function, '%s'", ir_name(ir_function_of(block)));
  return OK;
}

static NevercStatus check_own_type(const ir_builder *builder, const char *argument,
                                   LLVMTypeRef type) {
  if (LLVMGetTypeContext(type) != builder->context)
    return bad_argument(argument, "a type of this module", "one of another");
  return OK;
}

NevercStatus ir_check_value_type(const ir_builder *builder, const char *argument,
                                 LLVMTypeRef type) {
  TRY(check_own_type(builder, argument, type));
  if (!LLVMTypeIsSized(type) || ir_rough_size(type) > VALUE_SIZE_LIMIT)
    return bad_argument(argument, "a type that holds data, of at most 64 KiB", "%s",
                        ir_type_text(type));
  return OK;
}

NevercStatus ir_check_memory_type(const ir_builder *builder, LLVMTypeRef type) {
  TRY(check_own_type(builder, "type", type));
  if (!ir_has_fixed_size(type) || ir_rough_size(type) > MEMORY_SIZE_LIMIT)
    return bad_argument("type", "a type of a fixed size, at most 2 GiB", "%s", ir_type_text(type));
  return OK;
}

NevercStatus ir_check_function_type(const ir_builder *builder, LLVMTypeRef type) {
  TRY(check_own_type(builder, "type", type));
  if (!ir_is_kind(type, LLVMFunctionTypeKind))
    return bad_argument("type", "a function type such as \"void (i32)\"", "%s", ir_type_text(type));
  if (!ir_is_kind(LLVMGetReturnType(type), LLVMVoidTypeKind))
    TRY(ir_check_value_type(builder, "type", LLVMGetReturnType(type)));
  ir_type_list parameters = ir_member_types(type);
  for (size_t i = 0; i < parameters.count; i++)
    TRY(ir_check_value_type(builder, "type", parameters.items[i]));
  return OK;
}
