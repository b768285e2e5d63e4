#include "domains/ir/passing.h"

#include "domains/ir/addresses.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/linking.h"
#include "domains/ir/promises.h"

static const char *const PASSING[] = {"alignstack", "byval", "inreg",  "nest",
                                      "signext",    "sret",  "zeroext"};

// A declaration that a plugin has made from a bare type does not say how a parameter is passed. The
// call knows better then, since the new callee is written in C like the old one.
static bool says_how_to_pass(LLVMValueRef callee, unsigned index) {
  bool says = index == LLVMAttributeReturnIndex || !LLVMIsDeclaration(callee) ||
              ir_find_attribute(callee, index, "noundef");
  for (size_t i = 0; !says && i < G_N_ELEMENTS(PASSING); i++)
    says = ir_find_attribute(callee, index, PASSING[i]);
  return says;
}

static void match_attribute(LLVMValueRef callee, LLVMValueRef call, unsigned index,
                            const char *name) {
  LLVMAttributeRef attribute = ir_find_attribute(callee, index, name);
  unsigned kind = ir_attribute_kind(name);
  if (attribute)
    ir_add_attribute(call, index, attribute);
  else if (!ir_is_spared(call, ir_attribute_promise(kind)))
    ir_remove_attribute(call, index, name);
}

void ir_match_callee(LLVMValueRef call) {
  LLVMValueRef callee = ir_function_behind(LLVMGetCalledValue(call));
  if (!callee && LLVMGetInstructionCallConv(call) == LLVMFastCallConv)
    LLVMSetInstructionCallConv(call, LLVMCCallConv);
  if (!callee)
    return;
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
  unsigned count = ir_value_type(callee) == ir_value_type(call) ? LLVMCountParams(callee) + 1 : 0;
  for (unsigned index = 0; index < count; index++) {
    bool is_bare =
        !LLVMGetAttributeCountAtIndex(callee, index) && !LLVMGetCallSiteAttributeCount(call, index);
    if (is_bare || !says_how_to_pass(callee, index))
      continue;
    for (size_t i = 0; i < G_N_ELEMENTS(PASSING); i++)
      match_attribute(callee, call, index, PASSING[i]);
    // Only the call's own alignment decides where on the stack the copy goes.
    if (ir_find_attribute(callee, index, "byval"))
      match_attribute(callee, call, index, "align");
  }
}

bool ir_is_shared_static(LLVMValueRef function) {
  return !ir_is_local(function) && strstr(ir_name(function), ".llvm.");
}

void ir_restore_c_convention(LLVMValueRef function) {
  if (LLVMGetFunctionCallConv(function) != LLVMFastCallConv || ir_is_shared_static(function))
    return;
  LLVMSetFunctionCallConv(function, LLVMCCallConv);
  ir_each_use (use, function)
    if (ir_direct_callee(LLVMGetUser(use)) == function)
      LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
}
