#include "domains/ir/instrumentability.h"

#include "domains/ir/attribute_lists.h"
#include "domains/ir/declarations.h"
#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "engine/ir_declarations.h"
#include "slots/ast.h"

#include <string.h>

static const char OPT_OUT[] = "no_instrument_function";

// Clang names each version of a function with a suffix, as in "sum.avx2.0" and "memcpy.inline".
static ast_node *source_of(LLVMValueRef function) {
  const char *name = ir_name(function);
  ast_node *declaration = ir_find_declaration(name);
  return declaration ? declaration : ir_find_declaration(result_text(name, strcspn(name, ".")));
}

// The inline functions of a system header stand in for a library, which is not instrumented. Those
// of the program are instrumented in each copy, or inlining would lose their events.
static bool source_opts_out(LLVMValueRef function) {
  ast_node *declaration = source_of(function), *attribute = NULL;
  if (!declaration)
    return false;
  ast_find_attribute(declaration, OPT_OUT, &attribute);
  return attribute || engine_ir_is_system_inline(declaration);
}

void ir_record_opt_outs(LLVMModuleRef module) {
  ir_each_function (function, module)
    if (!LLVMIsDeclaration(function) && source_opts_out(function))
      LLVMAddTargetDependentFunctionAttr(function, OPT_OUT, "");
}

// The function behind any aliases, or null.
static LLVMValueRef function_behind(LLVMValueRef symbol) {
  while (LLVMIsAGlobalAlias(symbol))
    symbol = LLVMAliasGetAliasee(symbol);
  return LLVMIsAFunction(symbol);
}

static bool is_resolver(LLVMValueRef symbol) {
  ir_each_use (use, symbol) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGlobalIFunc(user) || (LLVMIsAGlobalAlias(user) && is_resolver(user)))
      return true;
  }
  return false;
}

static bool is_called_by_resolver(LLVMValueRef function) {
  LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(LLVMGetGlobalParent(function));
  if (!ifunc)
    return false;
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  for (; ifunc; ifunc = LLVMGetNextGlobalIFunc(ifunc))
    g_ptr_array_add(pending, LLVMGetGlobalIFuncResolver(ifunc));
  while (pending->len) {
    LLVMValueRef caller = function_behind(g_ptr_array_remove_index(pending, pending->len - 1));
    if (caller == function)
      return true;
    if (!caller || !g_hash_table_add(reached, caller))
      continue;
    ir_each_block (block, caller)
      ir_each_instruction (call, block)
        if (LLVMIsACallInst(call) || LLVMIsAInvokeInst(call))
          g_ptr_array_add(pending, LLVMGetCalledValue(call));
  }
  return false;
}

NevercStatus ir_gen_may_instrument(ir_operand_ref function, bool early_safe, bool *allowed) {
  *allowed = !LLVMIsDeclaration(function) && !ir_is_naked(function) && !ir_is_helper(function) &&
             !ir_has_attribute(function, OPT_OUT) && !source_opts_out(function) &&
             !is_resolver(function) && (early_safe || !is_called_by_resolver(function));
  return OK;
}
