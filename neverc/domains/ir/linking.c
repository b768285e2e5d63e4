// IR_GEN: from text or bitcode into the module.
#include "domains/ir/linking.h"

#include "domains/ir/firing.h"
#include "domains/ir/pipelines.h"
#include "domains/ir/values.h"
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
  bool optimize;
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
  return symbol ? symbol : LLVMGetNamedGlobalAlias(module, name, strlen(name));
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

// Whether the program's definition and the plugin's can both be there.
static bool can_coexist(LLVMValueRef present, LLVMValueRef added, NevercIRSharing sharing) {
  if (ir_is_local(present) || LLVMIsDeclaration(present) ||
      LLVMGetLinkage(present) == LLVMAvailableExternallyLinkage)
    return true;
  switch (sharing) {
  case NEVERC_IR_SHARING_SHARED:
    return LLVMGetLinkage(added) == LLVMWeakAnyLinkage ||
           (LLVMGetLinkage(present) == LLVMWeakODRLinkage &&
            LLVMGlobalGetValueType(present) == LLVMGlobalGetValueType(added));
  case NEVERC_IR_SHARING_AS_WRITTEN:
    return LLVMGetLinkage(present) != LLVMExternalLinkage ||
           LLVMGetLinkage(added) != LLVMExternalLinkage;
  default: return false;
  }
}

// Collects the names that `source` exports.
static NevercStatus check_exports(LLVMModuleRef module, LLVMModuleRef source,
                                  NevercIRSharing sharing, GPtrArray *names) {
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(source);
  for (guint i = 0; i < symbols->len; i++) {
    LLVMValueRef added = symbols->pdata[i];
    if (ir_is_local(added))
      continue;
    const char *name = ir_name(added);
    LLVMValueRef present = ir_find_symbol(module, name);
    if (present && !can_coexist(present, added, sharing))
      return fail(NEVERC_STATUS_CONFLICT, "the module already defines '%s'", name);
    g_ptr_array_add(names, g_strdup(name));
  }
  return OK;
}

static void internalize(LLVMModuleRef module, const GPtrArray *names) {
  for (guint i = 0; i < names->len; i++) {
    LLVMValueRef symbol = ir_find_symbol(module, names->pdata[i]);
    if (!symbol || LLVMIsDeclaration(symbol))
      continue;
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
    if (!LLVMIsAGlobalAlias(symbol))
      LLVMSetComdat(symbol, NULL);
  }
}

// Sharing comes before optimising, so that every translation unit has the same symbols to share.
static NevercStatus prepare(LLVMModuleRef module, LLVMModuleRef source, addition code) {
  TRY(adopt_target(module, source));
  if (!ir_module_flag(module, "Debug Info Version"))
    LLVMStripModuleDebugInfo(source);
  if (code.sharing != NEVERC_IR_SHARING_AS_WRITTEN)
    ir_mark_helpers(source);
  if (code.sharing == NEVERC_IR_SHARING_SHARED) {
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, code.origin.Data, code.origin.Size);
    digest[DIGEST_LENGTH] = '\0';
    ir_share_definitions(source, digest);
  }
  return code.optimize ? ir_run_pipeline(source, NULL, "default<O2>") : OK;
}

// Takes the result of a parser: a module, or else a message.
static NevercStatus link_parsed(LLVMModuleRef module, LLVMModuleRef parsed, char **error,
                                addition code) {
  if (!parsed)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the code is not valid:\n%s", *error);
  g_autoptr(owned_module) source = parsed;
  g_autoptr(GPtrArray) exports = g_ptr_array_new_with_free_func(g_free);
  TRY(prepare(module, source, code));
  TRY(check_exports(module, source, code.sharing, exports));
  TRY(ir_begin_rewrite(module, NULL));
  if (!ir_link_or_report(module, g_steal_pointer(&source)))
    return fail(NEVERC_STATUS_FAILED, "the code could not be linked");
  if (code.sharing == NEVERC_IR_SHARING_PRIVATE)
    internalize(module, exports);
  return OK;
}

static NevercBytes text_bytes(const char *text) {
  return (NevercBytes){(const uint8_t *)text, strlen(text)};
}

static NevercBytes buffer_bytes(LLVMMemoryBufferRef buffer) {
  return (NevercBytes){(const uint8_t *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

static NevercStatus link_bitcode(LLVMModuleRef module, NevercBytes bitcode, addition code) {
  g_autofree char *error = NULL;
  LLVMContextRef context = LLVMGetModuleContext(module);
  return link_parsed(module, engine_ir_parse_bitcode(context, bitcode.Data, bitcode.Size, &error),
                     &error, code);
}

NevercStatus ir_gen_link_c(ir_module_ref module, const char *text, NevercIRSharing sharing,
                           string_list flags) {
  static const char FILE_NAME[] = "<link_c>";
  TRY(ir_check_rewrite(module, NULL));
  g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
  TRY(ir_helper_command(module, FILE_NAME, (NevercStringList){flags.items, flags.count}, command));
  g_autofree char *error = NULL;
  LLVMMemoryBufferRef bitcode =
      engine_ir_compile_text((const char *const *)command->pdata, FILE_NAME, text, &error);
  if (!bitcode)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the C text does not compile:\n%s", error);

  g_autoptr(GString) origin = g_string_new(text);
  for (size_t i = 0; i < flags.count; i++)
    g_string_append(origin, flags.items[i]);
  NevercStatus status = link_bitcode(module, buffer_bytes(bitcode),
                                     (addition){sharing, text_bytes(origin->str), true});
  LLVMDisposeMemoryBuffer(bitcode);
  return status;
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
  return link_bitcode(module, bitcode, (addition){sharing, bitcode, false});
}

NevercStatus ir_gen_write_bitcode(ir_module_ref module, NevercBytes *bitcode) {
  if (transaction_current())
    return fail(NEVERC_STATUS_INVALID_STATE, "bitcode cannot be written inside a transaction");
  LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
  NevercBytes written = buffer_bytes(buffer);
  *bitcode = (NevercBytes){result_copy(written.Data, written.Size), written.Size};
  LLVMDisposeMemoryBuffer(buffer);
  return OK;
}

NevercStatus ir_gen_is_helper(ir_operand_ref function, bool *helper) {
  *helper = ir_is_helper(function);
  return OK;
}
