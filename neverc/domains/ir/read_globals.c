// Reading modules and their globals.

#include "domains/ir/values.h"
#include "engine/ir_promises.h"

NevercStatus ir_core_get_module_name(ir_module_ref module, const char **name) {
  size_t length;
  *name = result_string(LLVMGetSourceFileName(module, &length));
  return OK;
}

NevercStatus ir_core_get_data_layout(ir_module_ref module, const char **layout) {
  *layout = result_string(LLVMGetDataLayoutStr(module));
  return OK;
}

NevercStatus ir_core_get_module_assembly(ir_module_ref module, const char **text) {
  size_t length;
  *text = result_string(LLVMGetModuleInlineAsm(module, &length));
  return OK;
}

NevercStatus ir_core_get_functions(ir_module_ref module, ir_function_list *functions) {
  ir_each_function (function, module)
    list_add(functions, function);
  return OK;
}

NevercStatus ir_core_get_variables(ir_module_ref module, ir_variable_list *variables) {
  for (LLVMValueRef each = LLVMGetFirstGlobal(module); each; each = LLVMGetNextGlobal(each))
    list_add(variables, each);
  return OK;
}

NevercStatus ir_core_get_aliases(ir_module_ref module, ir_global_list *aliases) {
  LLVMValueRef each;
  for (each = LLVMGetFirstGlobalAlias(module); each; each = LLVMGetNextGlobalAlias(each))
    list_add(aliases, each);
  for (each = LLVMGetFirstGlobalIFunc(module); each; each = LLVMGetNextGlobalIFunc(each))
    list_add(aliases, each);
  return OK;
}

NevercStatus ir_core_find_function(ir_module_ref module, const char *name,
                                   ir_operand_ref *function) {
  *function = LLVMGetNamedFunction(module, name);
  return OK;
}

NevercStatus ir_core_find_variable(ir_module_ref module, const char *name,
                                   ir_operand_ref *variable) {
  *variable = LLVMGetNamedGlobal(module, name);
  return OK;
}

NevercStatus ir_core_get_module(ir_operand_ref symbol, ir_module_ref *module) {
  *module = LLVMGetGlobalParent(symbol);
  return OK;
}

NevercStatus ir_core_is_declaration(ir_operand_ref symbol, bool *declaration) {
  *declaration = LLVMIsDeclaration(symbol);
  return OK;
}

const char *ir_linkage_name(unsigned linkage) {
  switch (linkage) {
  case LLVMExternalLinkage: return "external";
  case LLVMAvailableExternallyLinkage: return "available_externally";
  case LLVMLinkOnceAnyLinkage: return "linkonce";
  case LLVMLinkOnceODRLinkage: return "linkonce_odr";
  case LLVMWeakAnyLinkage: return "weak";
  case LLVMWeakODRLinkage: return "weak_odr";
  case LLVMAppendingLinkage: return "appending";
  case LLVMInternalLinkage: return "internal";
  case LLVMPrivateLinkage: return "private";
  case LLVMExternalWeakLinkage: return "extern_weak";
  case LLVMCommonLinkage: return "common";
  default: return NULL;
  }
}

NevercStatus ir_core_get_linkage(ir_operand_ref symbol, NevercName *linkage) {
  *linkage = ir_linkage_name(LLVMGetLinkage(symbol));
  return OK;
}

const char *ir_visibility_name(unsigned visibility) {
  static const char *const names[] = {"default", "hidden", "protected"};
  return names[visibility];
}

NevercStatus ir_core_get_visibility(ir_operand_ref symbol, NevercName *visibility) {
  *visibility = ir_visibility_name(LLVMGetVisibility(symbol));
  return OK;
}

NevercStatus ir_core_get_section(ir_operand_ref symbol, const char **section) {
  const char *name = LLVMGetSection(symbol);
  *section = result_string(name ? name : "");
  return OK;
}

static bool is_annotation(LLVMValueRef entry) {
  ir_each_use (in_array, entry)
    ir_each_use (in_variable, LLVMGetUser(in_array))
      if (g_str_equal(ir_name(LLVMGetUser(in_variable)), "llvm.global.annotations"))
        return true;
  return false;
}

// The text of an entry of that list whose subject is `symbol`, or null.
static const char *annotation_text(LLVMValueRef entry, LLVMValueRef symbol) {
  if (!LLVMIsAConstantStruct(entry) || ir_operand_count(entry) < 2 ||
      LLVMGetOperand(entry, 0) != symbol || !is_annotation(entry))
    return NULL;
  LLVMValueRef holder = LLVMIsAGlobalVariable(LLVMGetOperand(entry, 1));
  LLVMValueRef text = holder ? LLVMGetInitializer(holder) : NULL;
  size_t length;
  return LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text)
             ? result_text(LLVMGetAsString(text, &length), LLVMGetArrayLength2(LLVMTypeOf(text)))
             : "";
}

NevercStatus ir_core_get_annotations(ir_operand_ref symbol, string_list *annotations) {
  // The newest use comes first.
  g_autoptr(GSList) texts = NULL;
  ir_each_use (use, symbol) {
    const char *text = annotation_text(LLVMGetUser(use), symbol);
    if (text && engine_ir_use_index(use) == 0)
      texts = g_slist_prepend(texts, (void *)text);
  }
  for (const GSList *each = texts; each; each = each->next)
    list_add(annotations, each->data);
  return OK;
}

NevercStatus ir_core_get_initializer(ir_operand_ref variable, ir_operand_ref *initializer) {
  *initializer = LLVMGetInitializer(variable);
  return OK;
}

NevercStatus ir_core_is_constant(ir_operand_ref variable, bool *constant) {
  *constant = LLVMIsGlobalConstant(variable);
  return OK;
}

NevercStatus ir_core_is_thread_local(ir_operand_ref variable, bool *local) {
  *local = LLVMIsThreadLocal(variable);
  return OK;
}

NevercStatus ir_core_get_arguments(ir_operand_ref function, ir_argument_list *arguments) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    list_add(arguments, LLVMGetParam(function, i));
  return OK;
}

NevercStatus ir_core_get_call_sites(ir_operand_ref function, ir_call_list *calls) {
  ir_each_use (use, function) {
    LLVMValueRef user = LLVMGetUser(use);
    if (ir_direct_callee(user) && engine_ir_use_index(use) == ir_operand_count(user) - 1)
      list_add(calls, user);
  }
  // The newest use comes first, and fresh IR should give the order of the source.
  for (size_t i = 0; i < calls->count / 2; i++) {
    LLVMValueRef call = calls->items[i];
    calls->items[i] = calls->items[calls->count - 1 - i];
    calls->items[calls->count - 1 - i] = call;
  }
  return OK;
}

NevercStatus ir_core_is_intrinsic(ir_operand_ref function, bool *intrinsic) {
  *intrinsic = LLVMGetIntrinsicID(function) != 0;
  return OK;
}

NevercStatus ir_core_is_library_function(ir_operand_ref function, bool *library) {
  *library = !LLVMGetIntrinsicID(function) && engine_ir_is_library_function(function);
  return OK;
}
