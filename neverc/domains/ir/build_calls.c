// Calls, and unwinding out of them.

#include "domains/ir/addresses.h"
#include "domains/ir/operands.h"
#include "domains/ir/passing.h"
#include "domains/ir/unit_defaults.h"
#include "engine/ir_funclets.h"

#include <llvm-c/Target.h>
#include <string.h>

static NevercStatus take_arguments(const ir_builder *builder, LLVMValueRef function,
                                   LLVMTypeRef type, ir_operand_list arguments) {
  ir_type_list parameters = ir_member_types(type);
  if (LLVMIsFunctionVarArg(type) ? arguments.count < parameters.count
                                 : arguments.count != parameters.count)
    return bad_argument("arguments", result_printf("those of %s", ir_type_text(type)), "%zu",
                        arguments.count);
  for (size_t i = 0; i < arguments.count; i++) {
    ir_operand_ref *argument = &arguments.items[i];
    LLVMTypeRef wanted = i < parameters.count       ? parameters.items[i]
                         : ir_is_literal(*argument) ? ir_literal_type(builder->context, *argument)
                                                    : NULL;
    TRY(ir_take(builder, function, result_printf("arguments[%zu]", i), argument, wanted));
  }
  return OK;
}

// Checks a call of a function or of inline assembly, at the position.
static NevercStatus take_call(ir_builder *builder, LLVMValueRef callee, ir_operand_list arguments,
                              LLVMValueRef *function) {
  TRY(ir_check_insertion(builder, function));
  if (!(LLVMIsAGlobalValue(callee) || LLVMIsAInlineAsm(callee)) ||
      !ir_is_kind(ir_value_type(callee), LLVMFunctionTypeKind))
    return bad_argument("callee", "a function or inline assembly (see `call_indirect`)", "%s",
                        ir_describe(callee));
  if (LLVMIsAInlineAsm(callee) ? LLVMGetValueContext(callee) != builder->context
                               : LLVMGetGlobalParent(callee) != builder->module)
    return bad_argument("callee", "one of this module", "%s", ir_describe(callee));
  return take_arguments(builder, *function, ir_value_type(callee), arguments);
}

static LLVMValueRef emit_call(const ir_builder *builder, LLVMValueRef call) {
  ir_match_callee(call);
  return ir_emit(builder, call);
}

NevercStatus ir_builder_call(ir_builder_ref builder, ir_operand_ref callee,
                             ir_operand_list arguments, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(take_call(builder, callee, arguments, &function));
  *result = emit_call(builder, LLVMBuildCall2(ir_factory(), ir_value_type(callee), callee,
                                              arguments.items, arguments.count, ""));
  return OK;
}

NevercStatus ir_builder_call_indirect(ir_builder_ref builder, ir_type_ref type,
                                      ir_operand_ref callee, ir_operand_list arguments,
                                      ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_check_function_type(builder, type));
  TRY(ir_take(builder, function, "callee", &callee, LLVMPointerTypeInContext(builder->context, 0)));
  TRY(take_arguments(builder, function, type, arguments));
  ir_function_model model;
  TRY(ir_find_function_model(builder->module, type, &model));
  LLVMValueRef call =
      LLVMBuildCall2(ir_factory(), type, callee, arguments.items, arguments.count, "");
  if (!ir_function_behind(callee))
    ir_pass_as_in_c(call, &model);
  *result = emit_call(builder, call);
  return OK;
}

NevercStatus ir_builder_invoke(ir_builder_ref builder, ir_operand_ref callee,
                               ir_operand_list arguments, ir_operand_ref normal,
                               ir_operand_ref unwind, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(take_call(builder, callee, arguments, &function));
  TRY(ir_take_block(function, "normal", normal));
  TRY(ir_take_block(function, "unwind", unwind));
  *result = emit_call(builder,
                      LLVMBuildInvoke2(ir_factory(), ir_value_type(callee), callee, arguments.items,
                                       arguments.count, ir_block(normal), ir_block(unwind), ""));
  return OK;
}

NevercStatus ir_builder_asm_goto(ir_builder_ref builder, ir_operand_ref assembly,
                                 ir_operand_list arguments, ir_operand_ref normal,
                                 ir_block_list targets, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(take_call(builder, assembly, arguments, &function));
  TRY(ir_take_block(function, "normal", normal));
  RESULT_LIST(LLVMBasicBlockRef) blocks = {};
  for (size_t i = 0; i < targets.count; i++) {
    TRY(ir_take_block(function, "targets", targets.items[i]));
    list_add(&blocks, ir_block(targets.items[i]));
  }
  *result = ir_emit(builder, LLVMBuildCallBr(ir_factory(), ir_value_type(assembly), assembly,
                                             ir_block(normal), blocks.items, blocks.count,
                                             arguments.items, arguments.count, NULL, 0, ""));
  return OK;
}

// The exception and its selector.
static LLVMTypeRef landing_pad_type(const ir_builder *builder) {
  LLVMTypeRef fields[] = {LLVMPointerTypeInContext(builder->context, 0),
                          LLVMInt32TypeInContext(builder->context)};
  return LLVMStructTypeInContext(builder->context, fields, 2, false);
}

static void remove_personality(const ir_edit *edit) {
  LLVMSetPersonalityFn(edit->value, NULL);
}

void ir_give_personality(LLVMValueRef function, LLVMValueRef personality) {
  ir_log(remove_personality, function, IR_CHANGED_MODULE);
  LLVMSetPersonalityFn(function, personality);
}

static NevercStatus ensure_personality(ir_builder *builder, LLVMValueRef function) {
  const char *triple = LLVMGetTarget(builder->module);
  if (engine_ir_uses_funclets(function) || strstr(triple, "-windows-msvc"))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "'%s' unwinds through funclets, and has no landing pads", triple);
  bool is_seh =
      strstr(triple, "-windows") && LLVMPointerSize(LLVMGetModuleDataLayout(builder->module)) == 8;
  const char *name = is_seh ? "__gcc_personality_seh0" : "__gcc_personality_v0";
  if (LLVMHasPersonalityFn(function))
    return OK;
  LLVMValueRef personality = LLVMGetNamedFunction(builder->module, name);
  LLVMTypeRef type = LLVMFunctionType(LLVMInt32TypeInContext(builder->context), NULL, 0, true);
  if (!personality)
    TRY(ir_builder_declare_function(builder, name, type, &personality));
  ir_give_personality(function, personality);
  return OK;
}

NevercStatus ir_builder_landing_pad(ir_builder_ref builder, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ensure_personality(builder, function));
  LLVMValueRef pad = LLVMBuildLandingPad(ir_factory(), landing_pad_type(builder), NULL, 0, "");
  LLVMSetCleanup(pad, true);
  *result = ir_emit(builder, pad);
  return OK;
}

NevercStatus ir_builder_resume(ir_builder_ref builder, ir_operand_ref value,
                               ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(ir_check_insertion(builder, &function));
  TRY(ir_take(builder, function, "value", &value, landing_pad_type(builder)));
  *result = ir_emit(builder, LLVMBuildResume(ir_factory(), value));
  return OK;
}
