#include "domains/ir/open_symbols.h"

#include "domains/ast/walk.h"
#include "domains/ir/addresses.h"
#include "domains/ir/appendices.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/declarations.h"
#include "domains/ir/editors.h"
#include "domains/ir/linking.h"
#include "domains/ir/passing.h"
#include "domains/ir/pipelines.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/withdrawal.h"
#include "engine/ir_promises.h"
#include "host/task.h"

static const char COMPILER_USED[] = "llvm.compiler.used";
// Metadata on each symbol that is in that list only because of us.
static const char HELD[] = "neverc.held";

bool ir_may_infer_nounwind(void) {
  return !ir_may_be_edited();
}

static bool is_programs_own(LLVMValueRef function, bool has_source) {
  if (LLVMIsDeclaration(function) && engine_ir_is_library_function(function))
    return false;
  ast_node *declaration = has_source ? ir_find_declaration(ir_name(function)) : NULL;
  return !declaration || !node_in_system_header(declaration);
}

// Without the source, a definition's attributes may all be inferred, and follow from its callees'.
GPtrArray *ir_doubtful_prototypes(LLVMModuleRef module, bool has_source) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  ir_each_function (function, module)
    if (!LLVMGetIntrinsicID(function) && (has_source || ir_is_defined_elsewhere(function)) &&
        ir_has_prototype_promises(function) && is_programs_own(function, has_source))
      g_ptr_array_add(names, g_strdup(ir_name(function)));
  // The calls of an alias have the attributes of its own prototype.
  for (LLVMValueRef alias = has_source ? LLVMGetFirstGlobalAlias(module) : NULL; alias;
       alias = LLVMGetNextGlobalAlias(alias))
    g_ptr_array_add(names, g_strdup(ir_name(alias)));
  return names;
}

void ir_doubt_prototypes(LLVMModuleRef module, GPtrArray *names) {
  for (guint i = 0; i < names->len; i++) {
    LLVMValueRef symbol = ir_find_symbol(module, names->pdata[i]);
    if (LLVMIsAFunction(symbol)) {
      ir_record_specialisation(NULL, symbol);
      ir_drop_prototype_promises(symbol);
      ir_note_impact(symbol, IR_IMPACT_EFFECTS);
    }
    for (LLVMUseRef use = symbol ? LLVMGetFirstUse(symbol) : NULL; use; use = LLVMGetNextUse(use))
      if (ir_is_call_of(LLVMGetUser(use), symbol))
        ir_drop_prototype_promises(LLVMGetUser(use));
  }
  g_ptr_array_unref(names);
  ir_withdraw_promises(&(ir_subject){.module = module});
}

// LLVM tells callers nothing about a `nobuiltin` definition, though it still inlines it.
static bool hide_from_callers(LLVMValueRef function) {
  if (LLVMIsDeclaration(function) || ir_has_attribute(function, "nobuiltin"))
    return false;
  ir_add_named_attribute(function, LLVMAttributeFunctionIndex, "nobuiltin");
  return true;
}

void ir_open_symbol(LLVMValueRef symbol) {
  bool expects_edits = ir_wants_open_symbols() || ir_may_be_edited_late();
  if (LLVMIsAFunction(symbol)) {
    ir_record_specialisation(NULL, symbol);
    ir_restore_c_convention(symbol);
    if (expects_edits)
      hide_from_callers(symbol);
  } else if (LLVMIsAGlobalVariable(symbol) && !LLVMIsDeclaration(symbol) &&
             !ir_variable_fate_of(NULL, symbol, false) && expects_edits) {
    LLVMSetExternallyInitialized(symbol, true);
  }
}

// A caller's clean-ups are deleted as soon as LLVM finds that its callee cannot unwind.
static void keep_cleanups(LLVMModuleRef module) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  ir_each_function (function, module)
    if (LLVMHasPersonalityFn(function))
      g_ptr_array_add(pending, function);
  while (pending->len) {
    LLVMValueRef caller = g_ptr_array_remove_index(pending, pending->len - 1);
    ir_each_block (block, caller)
      ir_each_instruction (call, block) {
        LLVMValueRef callee = ir_direct_callee(call);
        if (callee && !ir_has_attribute(callee, "nounwind") && hide_from_callers(callee))
          g_ptr_array_add(pending, callee);
      }
  }
}

static bool *is_holding(void) {
  static const task_local_type type = {sizeof(bool), NULL};
  return task_local(&type);
}

static unsigned held_kind(LLVMModuleRef module) {
  return LLVMGetMDKindIDInContext(LLVMGetModuleContext(module), HELD, strlen(HELD));
}

void ir_hold_open_symbols(LLVMModuleRef module) {
  if (!*is_holding())
    return;
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(module);
  for (guint i = 0; i < symbols->len; i++)
    if (LLVMGetLinkage(symbols->pdata[i]) != LLVMPrivateLinkage)
      ir_open_symbol(symbols->pdata[i]);
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  ir_take_list(module, COMPILER_USED, list, listed);
  LLVMMetadataRef mark = LLVMMDNodeInContext2(LLVMGetModuleContext(module), NULL, 0);
  for (guint i = 0; i < symbols->len; i++) {
    LLVMValueRef symbol = symbols->pdata[i];
    if (LLVMIsAGlobalAlias(symbol) || LLVMGetLinkage(symbol) == LLVMPrivateLinkage ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(symbol)) || !g_hash_table_add(listed, symbol))
      continue;
    LLVMGlobalSetMetadata(symbol, held_kind(module), mark);
    g_ptr_array_add(list, symbol);
  }
  ir_put_list(module, COMPILER_USED, list);
}

void ir_release_open_symbols(LLVMModuleRef module) {
  if (!*is_holding())
    return;
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  ir_take_list(module, COMPILER_USED, list, listed);
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  for (guint i = 0; i < list->len; i++)
    if (!LLVMIsAGlobalObject(list->pdata[i]) ||
        !engine_ir_metadata(list->pdata[i], held_kind(module)))
      g_ptr_array_add(others, list->pdata[i]);
  ir_put_list(module, COMPILER_USED, others);
}

void ir_prepare_for_late_edits(LLVMModuleRef module) {
  if (ir_may_be_edited_late() || ir_may_be_edited_as_machine_code()) {
    ir_remove_false_traces(module);
    ir_survey_symbols(module);
  }
  if (ir_may_be_edited_late())
    keep_cleanups(module);
  *is_holding() = ir_wants_open_symbols();
  ir_hold_open_symbols(module);
}

void ir_close_symbols(LLVMModuleRef module) {
  if (!*is_holding())
    return;
  ir_release_open_symbols(module);
  *is_holding() = false;
  ir_run_pipeline(module, NULL, "globaldce");
}
