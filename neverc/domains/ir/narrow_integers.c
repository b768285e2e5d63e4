// The `i8` and `i16` parameters and results whose sign a plugin has not given.
#include "domains/architecture/architecture.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/linking.h"
#include "domains/ir/unit_defaults.h"
#include "domains/ir/values.h"
#include "host/diagnostics.h"

static const char UNKNOWN_SIGN[] = "neverc-unknown-sign";
static const char WAY_OUT[] =
    "declare it by its C prototype with `declare_c`, or add the attribute "
    "\"signext\" or \"zeroext\" there";

static bool *has_marks(void) {
  static const task_local_type type = {sizeof(bool), NULL};
  return task_local(&type);
}

void ir_mark_unknown_sign(LLVMValueRef holder, unsigned index) {
  *has_marks() = true;
  ir_add_named_attribute(holder, index, UNKNOWN_SIGN);
}

static bool is_marked(LLVMValueRef holder, unsigned index) {
  return holder && ir_find_attribute(holder, index, UNKNOWN_SIGN);
}

static bool has_sign(LLVMValueRef holder, unsigned index) {
  return holder && (ir_find_attribute(holder, index, "signext") ||
                    ir_find_attribute(holder, index, "zeroext"));
}

static bool settle_argument(LLVMValueRef call, unsigned index) {
  LLVMValueRef callee = ir_direct_callee(call);
  if (!(is_marked(call, index) || is_marked(callee, index)) || has_sign(call, index) ||
      has_sign(callee, index))
    return true;
  // A definition that names no sign extends the value itself.
  if (callee && !LLVMIsDeclaration(callee))
    return true;
  LLVMValueRef argument = LLVMGetOperand(call, index - 1);
  if (LLVMIsAConstantInt(argument) && LLVMConstIntGetSExtValue(argument) >= 0) {
    ir_add_named_attribute(call, index, "zeroext");
    return true;
  }
  if (callee)
    return report_error("a plugin calls '%s' from '%s', and this target needs to know whether "
                        "parameter %u is signed; %s",
                        ir_name(callee), ir_name(ir_function_of(call)), index, WAY_OUT);
  return report_error("a plugin makes an indirect call in '%s', and this target needs to know "
                      "whether parameter %u is signed; add the attribute \"signext\" or "
                      "\"zeroext\" there",
                      ir_name(ir_function_of(call)), index);
}

static void remove_marks(LLVMValueRef holder, unsigned parameter_count) {
  for (unsigned index = 0; index <= parameter_count; index++)
    ir_remove_attribute(holder, index, UNKNOWN_SIGN);
}

static bool settle_calls(LLVMValueRef function) {
  ir_each_block (block, function)
    ir_each_instruction (call, block) {
      if (!LLVMIsACallInst(call) && !LLVMIsAInvokeInst(call))
        continue;
      for (unsigned index = 1; index <= LLVMGetNumArgOperands(call); index++)
        if (!settle_argument(call, index))
          return false;
      remove_marks(call, LLVMGetNumArgOperands(call));
    }
  return true;
}

static bool has_unknown_callers(LLVMValueRef function) {
  ir_each_use (use, function)
    if (ir_direct_callee(LLVMGetUser(use)) != function)
      return true;
  return !ir_is_local(function);
}

static bool callers_need_sign(LLVMModuleRef module) {
  const char *triple = LLVMGetTarget(module);
  const architecture *target = architecture_for_triple(triple);
  return !target || !target->ir->callers_extend_results || strstr(triple, "apple");
}

static bool settle_result(LLVMValueRef function) {
  if (LLVMIsDeclaration(function) || !is_marked(function, 0) || has_sign(function, 0) ||
      !has_unknown_callers(function) || !callers_need_sign(LLVMGetGlobalParent(function)))
    return true;
  return report_error("a plugin defines '%s', and this target needs to know whether its result is "
                      "signed; first %s",
                      ir_name(function), WAY_OUT);
}

bool ir_settle_unknown_signs(LLVMModuleRef module) {
  if (!*has_marks())
    return true;
  ir_each_function (function, module)
    if (!settle_calls(function) || !settle_result(function))
      return false;
  ir_each_function (function, module)
    remove_marks(function, LLVMCountParams(function));
  return true;
}
