// What makes a module a run-time helper.
#include "domains/ir/linking.h"

#include "domains/ir/values.h"
#include "engine/host.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <string.h>

static const char HELPER[] = "neverc-helper";

bool ir_is_helper(LLVMValueRef function) {
  return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, HELPER,
                                       strlen(HELPER));
}

void ir_mark_helpers(LLVMModuleRef helper) {
  ir_each_function (function, helper)
    if (!LLVMIsDeclaration(function))
      LLVMAddTargetDependentFunctionAttr(function, HELPER, "");
}

bool ir_is_local(LLVMValueRef symbol) {
  LLVMLinkage linkage = LLVMGetLinkage(symbol);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

static void add_defined(GPtrArray *symbols, LLVMValueRef first,
                        LLVMValueRef (*next)(LLVMValueRef)) {
  for (LLVMValueRef symbol = first; symbol; symbol = next(symbol))
    if (!LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) != LLVMAvailableExternallyLinkage &&
        !g_str_has_prefix(ir_name(symbol), "llvm."))
      g_ptr_array_add(symbols, symbol);
}

GPtrArray *ir_defined_symbols(LLVMModuleRef module) {
  GPtrArray *symbols = g_ptr_array_new();
  add_defined(symbols, LLVMGetFirstFunction(module), LLVMGetNextFunction);
  add_defined(symbols, LLVMGetFirstGlobal(module), LLVMGetNextGlobal);
  add_defined(symbols, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias);
  return symbols;
}

// Such as a string literal, of which copies do no harm.
static bool is_plain_data(LLVMValueRef symbol) {
  return LLVMIsAGlobalVariable(symbol) && LLVMIsGlobalConstant(symbol) && ir_is_local(symbol) &&
         LLVMGetUnnamedAddress(symbol) == LLVMGlobalUnnamedAddr;
}

static void share_symbol(LLVMValueRef symbol, const char *digest, guint index) {
  if (ir_is_local(symbol)) {
    g_autofree char *name = g_strdup_printf("%s.%s.%u", ir_name(symbol), digest, index);
    LLVMSetValueName2(symbol, name, strlen(name));
  }
  if (LLVMGetLinkage(symbol) != LLVMWeakAnyLinkage)
    LLVMSetLinkage(symbol, LLVMWeakODRLinkage);
  LLVMSetVisibility(symbol, LLVMHiddenVisibility);
  LLVMModuleRef helper = LLVMGetGlobalParent(symbol);
  // Mach-O has no groups: its linker keeps one copy of each weak symbol.
  if (!LLVMIsAGlobalAlias(symbol) &&
      !g_str_equal(engine_object_format(LLVMGetTarget(helper)), "macho"))
    LLVMSetComdat(symbol, LLVMGetOrInsertComdat(helper, ir_name(symbol)));
}

// A new function that passes its first call on to `function`, and ignores the rest.
static LLVMValueRef guard_to_run_once(LLVMValueRef function) {
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef flag = LLVMInt1TypeInContext(context);
  LLVMValueRef done = LLVMAddGlobal(module, flag, "has_run");
  LLVMSetInitializer(done, LLVMConstNull(flag));
  LLVMSetLinkage(done, LLVMInternalLinkage);

  unsigned count = LLVMCountParams(function);
  LLVMTypeRef *types = (LLVMTypeRef *)result_alloc(count * sizeof(LLVMTypeRef));
  LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
  LLVMValueRef guard = LLVMAddFunction(
      module, "run_once", LLVMFunctionType(LLVMVoidTypeInContext(context), types, count, false));
  LLVMSetLinkage(guard, LLVMInternalLinkage);
  LLVMAddTargetDependentFunctionAttr(guard, HELPER, "");
  LLVMValueRef *arguments = (LLVMValueRef *)result_alloc(count * sizeof(LLVMValueRef));
  LLVMGetParams(guard, arguments);

  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, guard, "");
  LLVMBasicBlockRef first = LLVMAppendBasicBlockInContext(context, guard, "");
  LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(context, guard, "");
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMBuildCondBr(builder, LLVMBuildLoad2(builder, flag, done, ""), end, first);
  LLVMPositionBuilderAtEnd(builder, first);
  LLVMBuildStore(builder, LLVMConstAllOnes(flag), done);
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
  LLVMBuildBr(builder, end);
  LLVMPositionBuilderAtEnd(builder, end);
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
  return guard;
}

// An entry's third field names a symbol with whose spare copies the linker drops the entry. It
// drops none from the objects of link-time optimisation, hence the guard.
static void key_by_function(LLVMModuleRef helper, const char *list_name) {
  LLVMValueRef list = LLVMGetNamedGlobal(helper, list_name);
  LLVMValueRef old = list ? LLVMGetInitializer(list) : NULL;
  if (!old || !LLVMIsAConstantArray(old))
    return;
  unsigned count = LLVMGetNumOperands(old);
  LLVMTypeRef entry_type = LLVMGetElementType(LLVMTypeOf(old));
  LLVMValueRef *entries = (LLVMValueRef *)result_alloc(count * sizeof(LLVMValueRef));
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef entry = LLVMGetOperand(old, i);
    LLVMValueRef function = LLVMGetAggregateElement(entry, 1);
    if (LLVMIsAFunction(function))
      function = guard_to_run_once(function);
    LLVMValueRef fields[] = {LLVMGetAggregateElement(entry, 0), function, function};
    entries[i] = LLVMConstNamedStruct(entry_type, fields, G_N_ELEMENTS(fields));
  }
  LLVMSetInitializer(list, LLVMConstArray2(entry_type, entries, count));
}

void ir_share_definitions(LLVMModuleRef helper, const char *digest) {
  key_by_function(helper, "llvm.global_ctors");
  key_by_function(helper, "llvm.global_dtors");
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(helper);
  guint shared = 0;
  for (guint i = 0; i < symbols->len; i++)
    if (!is_plain_data(symbols->pdata[i]))
      share_symbol(symbols->pdata[i], digest, shared++);
}
