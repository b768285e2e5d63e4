#include "domains/ir/c_text.h"

#include "domains/ir/task_tables.h"
#include "domains/ir/unit_options.h"
#include "engine/ir_linking.h"
#include "host/errors.h"
#include "host/results.h"
#include "host/session.h"
#include "host/task.h"

#include <llvm-c/Core.h>

static NevercStatus declare_headers(ir_c_text *source) {
  g_auto(GStrv) headers = g_steal_pointer(&source->headers);
  for (char **header = headers; *header; header++)
    TRY(session_declare_dependency(*header));
  return OK;
}

// `options` come after the unit's.
static NevercStatus compile(LLVMModuleRef unit, GPtrArray *options, ir_c_text *source,
                            LLVMModuleRef *module) {
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  g_ptr_array_extend(all, (GPtrArray *)ir_unit_options(unit), NULL, NULL);
  if (options)
    g_ptr_array_extend(all, options, NULL, NULL);
  source->options = all;
  g_autofree char *error = NULL;
  LLVMMemoryBufferRef bitcode = engine_ir_compile_text(source, &error);
  if (!bitcode)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the C text does not compile:\n%s", error);
  NevercStatus declared = declare_headers(source);
  if (declared == OK)
    *module = engine_ir_parse_bitcode(LLVMGetModuleContext(unit), LLVMGetBufferStart(bitcode),
                                      LLVMGetBufferSize(bitcode), &error);
  LLVMDisposeMemoryBuffer(bitcode);
  TRY(declared);
  return *module ? OK : fail(NEVERC_STATUS_INVALID_ARGUMENT, "the code is not valid:\n%s", error);
}

NevercStatus ir_compile_helper(LLVMModuleRef unit, const char *text, NevercStringList flags,
                               LLVMModuleRef *helper) {
  g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
  TRY(ir_add_plugin_flags(flags, options));
  ir_add_header_search(unit, options);
  return compile(unit, options, &(ir_c_text){.file = "<link_c>", .text = text}, helper);
}

// The values stay until their context frees them with its other modules.
static GHashTable *compiled_texts(void) {
  static const task_local_type type = {sizeof(GHashTable *), ir_release_table};
  return ir_task_table(&type);
}

NevercStatus ir_compile_sample(LLVMModuleRef unit, const char *text, LLVMModuleRef *sample) {
  if ((*sample = g_hash_table_lookup(compiled_texts(), text)))
    return OK;
  ir_c_text source = {.file = "<new code>", .text = text, .is_repeatable = true};
  TRY(compile(unit, NULL, &source, sample));
  g_hash_table_insert(compiled_texts(), g_strdup(text), *sample);
  return OK;
}

NevercStatus ir_compile_prototype(LLVMModuleRef unit, const char *text, const char *name,
                                  LLVMValueRef *function) {
  ir_c_text source = {.file = "<declare_c>", .wanted = name ? name : ""};
  const char *key = result_printf("<%s>%s", source.wanted, text);
  if ((*function = g_hash_table_lookup(compiled_texts(), key)))
    return OK;
  // The final semicolon may be left out.
  source.text = result_printf("%s\n;", text);
  g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
  if (strchr(text, '#'))
    ir_add_header_search(unit, options);
  LLVMModuleRef module = NULL;
  NevercStatus status = compile(unit, options, &source, &module);
  g_autofree char *symbol = source.symbol;
  TRY(status);
  if (!symbol || !(*function = LLVMGetNamedFunction(module, symbol)))
    return bad_argument("prototype", "C text that declares a function with complete types", "%s",
                        name ? result_printf("none that is called '%s'", name) : "none");
  g_hash_table_insert(compiled_texts(), g_strdup(key), *function);
  return OK;
}
