#include "domains/mir/parts.h"

#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "domains/mir/backend.h"
#include "engine/ir_edits.h"

#include <llvm-c/Core.h>

thread_local const backend_part *backend_current_part;

bool backend_needs_whole_module(void) {
  return phase_group_active(GROUP_CODEGEN | GROUP_MC | GROUP_ASSEMBLY) || replacements_exist();
}

LLVMModuleRef mir_visible_module(const mir_subject *subject) {
  const backend *owner = subject->owner;
  return owner->part ? owner->part->whole : owner->ir.module;
}

LLVMValueRef mir_visible_symbol(const mir_subject *subject, LLVMValueRef symbol) {
  if (!symbol || !subject->owner->part)
    return symbol;
  return ir_find_symbol(mir_visible_module(subject), ir_name(symbol));
}

// Machine code needs no type, but only how to reach the symbol and how to call it.
static LLVMValueRef declare(LLVMModuleRef part, LLVMValueRef visible) {
  LLVMContextRef context = LLVMGetModuleContext(part);
  LLVMValueRef symbol =
      LLVMIsAFunction(visible)
          ? LLVMAddFunction(part, ir_name(visible),
                            LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false))
          : LLVMAddGlobal(part, LLVMInt8TypeInContext(context), ir_name(visible));
  if (LLVMIsAFunction(visible))
    LLVMSetFunctionCallConv(symbol, LLVMGetFunctionCallConv(visible));
  else
    LLVMSetAlignment(symbol, LLVMGetAlignment(visible));
  if (LLVMGetLinkage(visible) == LLVMExternalWeakLinkage)
    LLVMSetLinkage(symbol, LLVMExternalWeakLinkage);
  LLVMSetVisibility(symbol,
                    ir_is_local(visible) ? LLVMHiddenVisibility : LLVMGetVisibility(visible));
  engine_ir_set_dso_local(symbol, engine_ir_is_dso_local(visible));
  return symbol;
}

LLVMValueRef mir_usable_symbol(const mir_subject *subject, LLVMValueRef visible) {
  if (!visible || !subject->owner->part)
    return visible;
  LLVMModuleRef part = subject->owner->ir.module;
  return ir_find_symbol(part, ir_name(visible)) ?: declare(part, visible);
}
