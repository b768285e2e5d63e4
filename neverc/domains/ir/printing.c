// Values as text.

#include "domains/ir/journal.h"

enum { DESCRIPTION_LIMIT = 100 };

// Numbering a function's values costs a walk over it, so the last numbering is kept.
typedef struct printer_cache {
  ir_printer *printer;
  LLVMValueRef function;
  uint64_t revision;
} printer_cache;

static NevercStatus release_printer(void *state) {
  engine_ir_printer_free(((printer_cache *)state)->printer);
  return OK;
}

static char *print_local(LLVMValueRef value, LLVMValueRef function, bool as_reference) {
  static const scope_local_type cache_type = {sizeof(printer_cache), release_printer};
  printer_cache *cache = scope_local(&cache_type);
  if (cache->function != function || cache->revision != ir_journal_get()->revision) {
    engine_ir_printer_free(cache->printer);
    *cache = (printer_cache){engine_ir_printer_new(function), function, ir_journal_get()->revision};
  }
  return engine_ir_printer_print(cache->printer, value, as_reference);
}

// Null if the text depends on the numbering of the module's unnamed globals.
static char *print_without_module(LLVMValueRef value, bool as_reference) {
  LLVMValueRef function = ir_function_of(value);
  char *text = NULL;
  if (function) {
    text = print_local(value, function, as_reference);
  } else if (!as_reference && *ir_name(value) &&
             (LLVMIsAFunction(value) || LLVMIsAGlobalVariable(value))) {
    ir_printer *printer = engine_ir_printer_new(value);
    text = engine_ir_printer_print(printer, value, false);
    engine_ir_printer_free(printer);
  }
  if (text && strstr(text, "<badref>"))
    g_clear_pointer(&text, g_free);
  return text;
}

// A constant outlives the erasure of a block whose address it holds, but cannot be printed then.
static bool has_erased_part(LLVMValueRef value) {
  for (unsigned i = 0; ir_is_compound_constant(value) && i < ir_operand_count(value); i++)
    if (has_erased_part(LLVMGetOperand(value, i)))
      return true;
  return scope_is_erased(value);
}

const char *ir_text(LLVMValueRef value, bool as_reference) {
  if (has_erased_part(value))
    return "<erased>";
  // LLVM says the same, but only after numbering the whole function again.
  if (as_reference && engine_ir_opcode(value) &&
      LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVoidTypeKind)
    return "<badref>";
  char *text = print_without_module(value, as_reference);
  return result_take(text ? text : engine_ir_print(value, as_reference));
}

const char *ir_describe(LLVMValueRef value) {
  const char *text = ir_text(value, LLVMIsAGlobalValue(value) || LLVMValueIsBasicBlock(value));
  return result_printf("%s `%.*s%s`", ir_kind_name(value), DESCRIPTION_LIMIT, text,
                       strlen(text) > DESCRIPTION_LIMIT ? "..." : "");
}

NevercStatus ir_core_print_value(ir_operand_ref value, const char **text) {
  *text = ir_text(value, false);
  return OK;
}

NevercStatus ir_core_get_reference(ir_operand_ref value, const char **text) {
  *text = ir_text(value, true);
  return OK;
}

NevercStatus ir_core_print_module(ir_module_ref module, const char **text) {
  char *printed = LLVMPrintModuleToString(module);
  *text = result_string(printed);
  LLVMDisposeMessage(printed);
  return OK;
}
