// Declaring a function by its C prototype.
#include "domains/ir/c_text.h"
#include "domains/ir/linking.h"
#include "domains/ir/operands.h"
#include "domains/ir/unit_defaults.h"

// Each compile gives a structure a name of its own, so names are ignored.
static bool has_same_shape(LLVMTypeRef a, LLVMTypeRef b) {
  LLVMTypeKind kind = LLVMGetTypeKind(a);
  if (a == b || kind != LLVMGetTypeKind(b))
    return a == b;
  if (kind == LLVMArrayTypeKind)
    return LLVMGetArrayLength2(a) == LLVMGetArrayLength2(b) &&
           has_same_shape(LLVMGetElementType(a), LLVMGetElementType(b));
  bool same = kind == LLVMFunctionTypeKind
                  ? LLVMIsFunctionVarArg(a) == LLVMIsFunctionVarArg(b) &&
                        has_same_shape(LLVMGetReturnType(a), LLVMGetReturnType(b))
                  : kind == LLVMStructTypeKind;
  if (!same)
    return false;
  ir_type_list ours = ir_member_types(a), theirs = ir_member_types(b);
  same = ours.count == theirs.count;
  for (size_t i = 0; same && i < ours.count; i++)
    same = has_same_shape(ours.items[i], theirs.items[i]);
  return same;
}

static LLVMValueRef declare_like(LLVMModuleRef module, LLVMValueRef model) {
  LLVMValueRef function = LLVMAddFunction(module, ir_name(model), ir_value_type(model));
  engine_ir_set_attributes(function, engine_ir_attributes(model));
  LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(model));
  if (LLVMGetLinkage(model) == LLVMExternalWeakLinkage)
    LLVMSetLinkage(function, LLVMExternalWeakLinkage);
  LLVMSetDLLStorageClass(function, LLVMGetDLLStorageClass(model));
  ir_mark_if_returns_twice(function);
  ir_bind_like(function, model);
  ir_copy_call_type(model, function);
  return ir_adopt_global(function);
}

NevercStatus ir_builder_declare_c(ir_builder_ref builder, const char *prototype, const char *name,
                                  ir_operand_ref *function) {
  LLVMValueRef model;
  TRY(ir_check_open(builder));
  TRY(ir_compile_prototype(builder->module, prototype, name, &model));
  if (g_str_has_prefix(ir_name(model), "llvm."))
    return bad_argument("prototype", "none of LLVM's own (see `intrinsic`)", "'%s'",
                        ir_name(model));
  if (!ir_is_defined_elsewhere(model))
    return bad_argument("prototype", "one without a body (see `link_c`)", "a definition of '%s'",
                        ir_name(model));
  ir_note_reference(builder->module, ir_name(model));
  if (!(*function = ir_find_symbol(builder->module, ir_name(model))))
    *function = declare_like(builder->module, model);
  else if (!LLVMIsAFunction(*function) ||
           !has_same_shape(ir_value_type(*function), ir_value_type(model)))
    return ir_name_is_taken(*function);
  return OK;
}
