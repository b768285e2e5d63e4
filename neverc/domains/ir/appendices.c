// Additions to the module's lists. LLVM can only replace such a list whole, so a callback's
// additions wait in an array of their own, and all are merged once the phase's callbacks have run.

#include "domains/ir/appendices.h"

#include "domains/ir/open_symbols.h"
#include "domains/ir/operands.h"

typedef enum appendix_kind {
  CONSTRUCTOR,
  DESTRUCTOR,
  USED,
  ASSEMBLY,
  NAMED_METADATA
} appendix_kind;

typedef struct appendix {
  appendix_kind kind;
  LLVMValueRef value;
  uint32_t priority;
  const char *text;
} appendix;

static void drop_appendix(const ir_edit *) {
  GArray *appendices = ir_journal_get()->appendices;
  g_array_set_size(appendices, appendices->len - 1);
}

static NevercStatus append(appendix entry) {
  ir_journal *journal = ir_journal_get();
  if (!journal->appendices)
    journal->appendices = g_array_new(false, false, sizeof(appendix));
  if (entry.text)
    entry.text = g_string_chunk_insert(journal->strings, entry.text);
  g_array_append_val(journal->appendices, entry);
  ir_log(drop_appendix, NULL, IR_CHANGED_MODULE);
  return OK;
}

static NevercStatus add_hook(const ir_builder *builder, appendix hook) {
  TRY(ir_check_open(builder));
  TRY(ir_take(builder, NULL, "function", &hook.value, NULL));
  LLVMTypeRef type = ir_value_type(hook.value);
  if (type != LLVMFunctionType(LLVMVoidTypeInContext(builder->context), NULL, 0, false))
    return bad_argument("function", "one of type void ()", "%s", ir_type_text(type));
  TRY(check_index("priority", hook.priority, UINT16_MAX + 1));
  return append(hook);
}

NevercStatus ir_builder_add_constructor(ir_builder_ref builder, ir_operand_ref function,
                                        uint32_t priority) {
  return add_hook(builder, (appendix){CONSTRUCTOR, function, priority, NULL});
}

NevercStatus ir_builder_add_destructor(ir_builder_ref builder, ir_operand_ref function,
                                       uint32_t priority) {
  return add_hook(builder, (appendix){DESTRUCTOR, function, priority, NULL});
}

NevercStatus ir_builder_keep(ir_builder_ref builder, ir_operand_ref symbol) {
  TRY(ir_check_open(builder));
  TRY(ir_take(builder, NULL, "symbol", &symbol, NULL));
  if (!*ir_name(symbol) || LLVMIsAGlobalIFunc(symbol))
    return bad_argument("symbol", "a named function, variable or alias", "%s", ir_describe(symbol));
  return append((appendix){.kind = USED, .value = symbol});
}

NevercStatus ir_builder_add_module_assembly(ir_builder_ref builder, const char *text) {
  TRY(ir_check_open(builder));
  return append((appendix){.kind = ASSEMBLY, .text = text});
}

NevercStatus ir_builder_add_named_metadata(ir_builder_ref builder, const char *name,
                                           ir_operand_ref node) {
  TRY(ir_check_open(builder));
  if (!*name || g_str_has_prefix(name, "llvm."))
    return bad_argument("name", "one that is not LLVM's own", "'%s'", name);
  LLVMMetadataRef metadata;
  TRY(ir_take_node(builder, node, &metadata));
  return append((appendix){.kind = NAMED_METADATA, .value = node, .text = name});
}

static LLVMValueRef array_element(const appendix *entry) {
  LLVMContextRef context = LLVMGetValueContext(entry->value);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  if (entry->kind == USED)
    return LLVMConstPointerCast(entry->value, pointer);
  LLVMValueRef fields[] = {LLVMConstInt(LLVMInt32TypeInContext(context), entry->priority, false),
                           entry->value, LLVMConstNull(pointer)};
  return LLVMConstStructInContext(context, fields, G_N_ELEMENTS(fields), false);
}

static LLVMValueRef add_array(LLVMModuleRef module, const char *name, const GPtrArray *elements) {
  LLVMValueRef array = LLVMConstArray2(LLVMTypeOf(elements->pdata[0]),
                                       (LLVMValueRef *)elements->pdata, elements->len);
  LLVMValueRef variable = LLVMAddGlobal(module, LLVMTypeOf(array), name);
  LLVMSetInitializer(variable, array);
  LLVMSetLinkage(variable, LLVMAppendingLinkage);
  return variable;
}

// Takes the elements that are not `listed` yet, and deletes the variable.
static void dissolve_array(LLVMValueRef variable, GPtrArray *elements, GHashTable *listed) {
  LLVMValueRef contents = LLVMGetInitializer(variable);
  for (unsigned i = 0; i < ir_operand_count(contents); i++)
    if (g_hash_table_add(listed, LLVMGetOperand(contents, i)))
      g_ptr_array_add(elements, LLVMGetOperand(contents, i));
  LLVMDeleteGlobal(variable);
  if (ir_is_compound_constant(contents))
    engine_ir_destroy_if_unused(contents);
}

void ir_take_list(LLVMModuleRef module, const char *name, GPtrArray *elements, GHashTable *listed) {
  if (LLVMGetNamedGlobal(module, name))
    dissolve_array(LLVMGetNamedGlobal(module, name), elements, listed);
}

void ir_put_list(LLVMModuleRef module, const char *name, const GPtrArray *symbols) {
  if (symbols->len)
    LLVMSetSection(add_array(module, name, symbols), "llvm.metadata");
}

// For each of the arrays, the variables that wait to be merged into it, newest first.
static GSList **waiting_parts(void) {
  static const task_local_type type = {sizeof(GSList * [USED + 1]), NULL};
  return task_local(&type);
}

void ir_merge_appendices(LLVMModuleRef module) {
  static const char *const names[] = {"llvm.global_ctors", "llvm.global_dtors", "llvm.used"};
  for (appendix_kind kind = 0; kind <= USED; kind++) {
    g_autoptr(GSList) parts = g_slist_reverse(g_steal_pointer(&waiting_parts()[kind]));
    if (!parts)
      continue;
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    ir_take_list(module, names[kind], elements, listed);
    for (const GSList *part = parts; part; part = part->next)
      dissolve_array(part->data, elements, listed);
    LLVMSetSection(add_array(module, names[kind], elements), kind == USED ? "llvm.metadata" : "");
  }
}

void ir_write_appendices(void) {
  const ir_journal *journal = ir_journal_get();
  LLVMModuleRef module = journal->subject->module;
  for (appendix_kind kind = 0; journal->appendices && kind <= NAMED_METADATA; kind++) {
    g_autoptr(GPtrArray) additions = g_ptr_array_new();
    for (size_t i = 0; i < journal->appendices->len; i++) {
      const appendix *entry = &g_array_index(journal->appendices, appendix, i);
      if (entry->kind != kind || (entry->value && scope_is_erased(entry->value)))
        continue;
      if (kind == USED)
        ir_open_symbol(entry->value);
      if (kind == ASSEMBLY)
        LLVMAppendModuleInlineAsm(module, entry->text, strlen(entry->text));
      else if (kind == NAMED_METADATA)
        LLVMAddNamedMetadataOperand(module, entry->text, entry->value);
      else
        g_ptr_array_add(additions, array_element(entry));
    }
    if (additions->len)
      waiting_parts()[kind] =
          g_slist_prepend(waiting_parts()[kind], add_array(module, "llvm.appendix", additions));
  }
}
