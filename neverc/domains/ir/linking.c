// IR_GEN: from text or bitcode into the module.
#include "domains/ir/linking.h"

#include "domains/ir/c_text.h"
#include "domains/ir/firing.h"
#include "domains/ir/pipelines.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/types.h"
#include "domains/ir/unit_defaults.h"
#include "domains/ir/values.h"
#include "domains/ir/withdrawal.h"
#include "engine/ir_linking.h"
#include "host/diagnostics.h"
#include "host/transaction.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct LLVMOpaqueModule owned_module;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_module, LLVMDisposeModule)

enum { DIGEST_LENGTH = 16 };

// Code on its way into a module.
typedef struct addition {
  NevercIRSharing sharing;
  // What the plugin gave, which tells a helper from any other.
  NevercBytes origin;
  // Whether it was compiled with the unit's options, and is yet to be optimised.
  bool is_from_c;
} addition;

bool ir_link_or_report(LLVMModuleRef destination, LLVMModuleRef source) {
  g_autofree char *error = NULL;
  return engine_ir_link(destination, source, &error) ||
         report_error("cannot link a plugin's code into the module: %s", error);
}

LLVMValueRef ir_find_symbol(LLVMModuleRef module, const char *name) {
  LLVMValueRef symbol = LLVMGetNamedFunction(module, name);
  if (!symbol)
    symbol = LLVMGetNamedGlobal(module, name);
  if (!symbol)
    symbol = LLVMGetNamedGlobalAlias(module, name, strlen(name));
  return symbol ? symbol : LLVMGetNamedGlobalIFunc(module, name, strlen(name));
}

NevercStatus ir_name_is_taken(LLVMValueRef holder) {
  return fail(NEVERC_STATUS_CONFLICT, "the name is taken by %s, of type %s", ir_describe(holder),
              ir_type_text(ir_value_type(holder)));
}

// Triples of one target are spelt in many ways, so only their architectures are compared.
static NevercStatus adopt_target(LLVMModuleRef module, LLVMModuleRef source) {
  const char *triple = LLVMGetTarget(module), *own_triple = LLVMGetTarget(source);
  const char *layout = LLVMGetDataLayoutStr(module), *own_layout = LLVMGetDataLayoutStr(source);
  if (*own_triple && strncmp(own_triple, triple, strcspn(triple, "-") + 1) != 0)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the code is for %s, but the module is for %s",
                own_triple, triple);
  if (*own_layout && !g_str_equal(own_layout, layout))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "the code has the data layout \"%s\", but the module has \"%s\"", own_layout,
                layout);
  LLVMSetTarget(source, triple);
  LLVMSetDataLayout(source, layout);
  return OK;
}

// Collects the names that `source` exports.
static NevercStatus check_exports(LLVMModuleRef module, LLVMModuleRef source,
                                  NevercIRSharing sharing, const char *digest, GPtrArray *names) {
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(source);
  for (guint i = 0; i < symbols->len; i++) {
    LLVMValueRef added = symbols->pdata[i];
    if (ir_is_local(added))
      continue;
    TRY(ir_check_export(module, added, sharing));
    if (sharing == NEVERC_IR_SHARING_SHARED)
      TRY(ir_claim_shared_name(module, added, digest));
    g_ptr_array_add(names, g_strdup(ir_name(added)));
  }
  return OK;
}

static void note_declarations(LLVMModuleRef module, LLVMValueRef first,
                              LLVMValueRef (*next)(LLVMValueRef)) {
  for (LLVMValueRef symbol = first; symbol; symbol = next(symbol))
    if (LLVMIsDeclaration(symbol))
      ir_note_reference(module, ir_name(symbol));
}

static void internalize(LLVMModuleRef module, const GPtrArray *names) {
  // The back end calls these by name for the program, and a private symbol has another name there.
  static const char *const LIBRARY_CALLS[] = {"memcpy", "memmove", "memset",
                                              "memcmp", "bcmp",    NULL};
  for (guint i = 0; i < names->len; i++) {
    LLVMValueRef symbol = ir_find_symbol(module, names->pdata[i]);
    if (!symbol || LLVMIsDeclaration(symbol))
      continue;
    LLVMSetLinkage(symbol, g_strv_contains(LIBRARY_CALLS, names->pdata[i]) ? LLVMPrivateLinkage
                                                                           : LLVMInternalLinkage);
    if (!LLVMIsAGlobalAlias(symbol))
      LLVMSetComdat(symbol, NULL);
  }
}

// For a function that Clang has not made for this unit.
static NevercStatus adopt_options(LLVMModuleRef module, LLVMValueRef function) {
  ir_function_model model;
  TRY(ir_find_function_model(module, ir_value_type(function), &model));
  ir_define_as_in_c(function, &model);
  ir_copy_call_type(model.definition, function);
  if (!LLVMGetAlignment(function))
    LLVMSetAlignment(function, LLVMGetAlignment(model.definition));
  return OK;
}

// Sharing comes before optimising, so that every translation unit has the same symbols to share.
static NevercStatus prepare(LLVMModuleRef module, LLVMModuleRef source, addition code,
                            const char *digest) {
  TRY(adopt_target(module, source));
  if (!ir_module_flag(module, "Debug Info Version"))
    LLVMStripModuleDebugInfo(source);
  LLVMValueRef last_from_c = code.is_from_c ? LLVMGetLastFunction(source) : NULL;
  if (code.sharing != NEVERC_IR_SHARING_AS_WRITTEN) {
    ir_mark_helpers(source);
    ir_mark_origin(source, digest);
  }
  if (code.sharing == NEVERC_IR_SHARING_SHARED)
    ir_share_definitions(source, digest);
  for (LLVMValueRef each = LLVMGetLastFunction(source); each != last_from_c;
       each = LLVMGetPreviousFunction(each))
    if (!LLVMIsDeclaration(each))
      TRY(adopt_options(module, each));
  return code.is_from_c ? ir_run_pipeline(source, NULL, "default<O2>") : OK;
}

// Consumes `parsed`.
// The prototypes of the functions that the code defines were written for other definitions.
static void withdraw_prototypes(LLVMModuleRef module, const GPtrArray *exports) {
  for (guint i = 0; i < exports->len; i++) {
    LLVMValueRef function = LLVMGetNamedFunction(module, exports->pdata[i]);
    if (function && LLVMIsDeclaration(function))
      ir_note_impact(function, IR_IMPACT_EFFECTS | IR_IMPACT_INTERFERENCE);
  }
  ir_withdraw_promises(&(ir_subject){.module = module});
}

static void note_variables(LLVMModuleRef module, const GPtrArray *exports) {
  for (guint i = 0; i < exports->len; i++)
    if (LLVMGetNamedGlobal(module, exports->pdata[i]))
      ir_note_plugins_variable(LLVMGetNamedGlobal(module, exports->pdata[i]));
}

static NevercStatus link_module(LLVMModuleRef module, LLVMModuleRef parsed, addition code) {
  g_autoptr(owned_module) source = parsed;
  g_autoptr(GPtrArray) exports = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *digest =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, code.origin.Data, code.origin.Size);
  digest[DIGEST_LENGTH] = '\0';
  TRY(prepare(module, source, code, digest));
  TRY(check_exports(module, source, code.sharing, digest, exports));
  note_declarations(module, LLVMGetFirstFunction(source), LLVMGetNextFunction);
  note_declarations(module, LLVMGetFirstGlobal(source), LLVMGetNextGlobal);
  TRY(ir_begin_rewrite(module, NULL));
  withdraw_prototypes(module, exports);
  if (!ir_link_or_report(module, g_steal_pointer(&source)))
    return fail(NEVERC_STATUS_FAILED, "the code could not be linked");
  if (code.sharing != NEVERC_IR_SHARING_AS_WRITTEN)
    note_variables(module, exports);
  if (code.sharing == NEVERC_IR_SHARING_PRIVATE)
    internalize(module, exports);
  return OK;
}

// Takes the result of a parser: a module, or else a message.
static NevercStatus link_parsed(LLVMModuleRef module, LLVMModuleRef parsed, char **error,
                                addition code) {
  return parsed ? link_module(module, parsed, code)
                : fail(NEVERC_STATUS_INVALID_ARGUMENT, "the code is not valid:\n%s", *error);
}

static NevercBytes text_bytes(const char *text) {
  return (NevercBytes){(const uint8_t *)text, strlen(text)};
}

NevercStatus ir_gen_link_c(ir_module_ref module, const char *text, NevercIRSharing sharing,
                           string_list flags) {
  LLVMModuleRef helper;
  TRY(ir_check_rewrite(module, NULL));
  TRY(ir_compile_helper(module, text, (NevercStringList){flags.items, flags.count}, &helper));
  g_autoptr(GString) origin = g_string_new(text);
  for (size_t i = 0; i < flags.count; i++)
    g_string_append(origin, flags.items[i]);
  return link_module(module, helper, (addition){sharing, text_bytes(origin->str), true});
}

NevercStatus ir_gen_link_ir(ir_module_ref module, const char *text, NevercIRSharing sharing) {
  TRY(ir_check_rewrite(module, NULL));
  g_autofree char *error = NULL;
  return link_parsed(module, engine_ir_parse_text(module, text, &error), &error,
                     (addition){sharing, text_bytes(text), false});
}

NevercStatus ir_gen_link_bitcode(ir_module_ref module, NevercBytes bitcode,
                                 NevercIRSharing sharing) {
  TRY(ir_check_rewrite(module, NULL));
  g_autofree char *error = NULL;
  LLVMContextRef context = LLVMGetModuleContext(module);
  return link_parsed(module, engine_ir_parse_bitcode(context, bitcode.Data, bitcode.Size, &error),
                     &error, (addition){sharing, bitcode, false});
}

NevercStatus ir_gen_write_bitcode(ir_module_ref module, NevercBytes *bitcode) {
  if (transaction_current())
    return fail(NEVERC_STATUS_INVALID_STATE, "bitcode cannot be written inside a transaction");
  LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
  size_t size = LLVMGetBufferSize(buffer);
  *bitcode = (NevercBytes){result_copy(LLVMGetBufferStart(buffer), size), size};
  LLVMDisposeMemoryBuffer(buffer);
  return OK;
}

NevercStatus ir_gen_is_helper(ir_operand_ref function, bool *helper) {
  *helper = ir_is_helper(function);
  return OK;
}
