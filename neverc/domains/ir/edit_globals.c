// Declaring and defining functions and variables, and changing how they link.

#include "domains/architecture/architecture.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/comdats.h"
#include "domains/ir/linking.h"
#include "domains/ir/operands.h"
#include "domains/ir/promises.h"
#include "domains/ir/relocations.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/unit_defaults.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Target.h>

NevercStatus ir_check_symbol_name(const char *name) {
  if (!*name || g_str_has_prefix(name, "llvm."))
    return bad_argument("name", "a symbol's name, and none of LLVM's own", "'%s'", name);
  return OK;
}

static bool is_local(LLVMLinkage linkage) {
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

static NevercStatus parse_linkage(const char *name, bool is_declaration, unsigned *linkage) {
  TRY(ir_find_name("linkage", name, ir_linkage_name, 0, LLVMCommonLinkage + 1, linkage));
  bool fits = *linkage == LLVMExternalLinkage ||
              (is_declaration == (*linkage == LLVMExternalWeakLinkage) &&
               *linkage != LLVMAppendingLinkage && *linkage != LLVMCommonLinkage);
  if (!fits)
    return bad_argument(
        "linkage", is_declaration ? "one for a declaration" : "one for a definition", "'%s'", name);
  return OK;
}

// LLVM's setters for these three change each other.
typedef struct binding {
  uint8_t linkage, visibility;
  bool is_dso_local;
} binding;

static void restore_binding(const ir_edit *edit) {
  binding old;
  memcpy(&old, &edit->word, sizeof old);
  LLVMSetLinkage(edit->value, old.linkage);
  LLVMSetVisibility(edit->value, old.visibility);
  engine_ir_set_dso_local(edit->value, old.is_dso_local);
}

static bool is_tied_to_others(LLVMValueRef symbol) {
  if (!ir_has_alignment(symbol) || LLVMGetComdat(symbol))
    return true;
  ir_each_use (use, symbol)
    if (LLVMIsAGlobalAlias(LLVMGetUser(use)) || LLVMIsAGlobalIFunc(LLVMGetUser(use)))
      return true;
  return false;
}

static void save_binding(LLVMValueRef symbol) {
  binding old = {LLVMGetLinkage(symbol), LLVMGetVisibility(symbol), engine_ir_is_dso_local(symbol)};
  unsigned bits = IR_CHANGED_MODULE | (is_tied_to_others(symbol) ? IR_CHECK_MODULE : 0);
  memcpy(&ir_log(restore_binding, symbol, bits)->word, &old, sizeof old);
}

static void bind(LLVMValueRef symbol, LLVMLinkage linkage, LLVMVisibility visibility) {
  if (LLVMGetLinkage(symbol) == linkage && LLVMGetVisibility(symbol) == visibility)
    return;
  save_binding(symbol);
  // The last setter marks the symbol as local to its image again, if the two together imply it.
  LLVMSetLinkage(symbol, linkage);
  engine_ir_set_dso_local(symbol, false);
  LLVMSetVisibility(symbol, is_local(linkage) ? LLVMDefaultVisibility : visibility);
}

NevercStatus ir_builder_set_linkage(ir_builder_ref builder, ir_operand_ref symbol,
                                    const char *linkage) {
  unsigned number;
  TRY(ir_check_may_edit(builder, "symbol", symbol));
  TRY(parse_linkage(linkage, LLVMIsDeclaration(symbol), &number));
  if (ir_is_local(symbol) && !is_local(number))
    TRY(ir_check_exportable(symbol));
  if (!is_local(number) && number != LLVMGetLinkage(symbol))
    ir_log_redefinition(symbol);
  if ((is_local(number) && !ir_is_local(symbol)) ||
      (number == LLVMPrivateLinkage && ir_leads_coff_comdat(symbol)))
    ir_dissolve_comdat(symbol);
  bind(symbol, number, LLVMGetVisibility(symbol));
  return OK;
}

NevercStatus ir_builder_set_visibility(ir_builder_ref builder, ir_operand_ref symbol,
                                       const char *visibility) {
  unsigned number;
  TRY(ir_check_may_edit(builder, "symbol", symbol));
  TRY(ir_find_name("visibility", visibility, ir_visibility_name, 0, LLVMProtectedVisibility + 1,
                   &number));
  if (number != LLVMDefaultVisibility && is_local(LLVMGetLinkage(symbol)))
    return bad_argument("symbol", "one that other files can see", "%s", ir_describe(symbol));
  bind(symbol, LLVMGetLinkage(symbol), number);
  return OK;
}

NevercStatus ir_builder_set_name(ir_builder_ref builder, ir_operand_ref value, const char *name) {
  TRY(ir_check_may_edit(builder, "value", value));
  if (ir_is_kind(LLVMTypeOf(value), LLVMVoidTypeKind))
    return ir_wrong_type("value", "one with a result", value);
  if (LLVMIsAGlobalValue(value)) {
    TRY(ir_check_symbol_name(name));
    LLVMValueRef holder = ir_find_symbol(builder->module, name);
    if (holder)
      return holder == value ? OK : ir_name_is_taken(holder);
    ir_inherit_specialisation(ir_name(value), name);
    // The name is all that says which definition is meant.
    if (LLVMIsDeclaration(value))
      ir_log_redefinition(value);
  }
  ir_set_name(value, name);
  ir_rename_comdat(value);
  return OK;
}

NevercStatus ir_builder_declare_function(ir_builder_ref builder, const char *name, ir_type_ref type,
                                         ir_operand_ref *function) {
  TRY(ir_check_open(builder));
  TRY(ir_check_symbol_name(name));
  TRY(ir_check_function_type(builder, type));
  ir_note_reference(builder->module, name);
  if ((*function = ir_find_symbol(builder->module, name)))
    return LLVMIsAFunction(*function) && ir_value_type(*function) == type
               ? OK
               : ir_name_is_taken(*function);
  ir_function_model model;
  TRY(ir_find_function_model(builder->module, type, &model));
  *function = ir_adopt_global(LLVMAddFunction(builder->module, name, type));
  ir_declare_as_in_c(*function, &model);
  return OK;
}

// The verifier accepts these, but only the passes that they are meant for can handle them.
static bool is_reserved_intrinsic(LLVMModuleRef module, unsigned id, const char *name) {
  static const char *const families[] = {
      "llvm.dbg.",  "llvm.coro.",     "llvm.experimental.", "llvm.gc",    "llvm.eh.",
      "llvm.seh.",  "llvm.objc.",     "llvm.instrprof.",    "llvm.local", "llvm.call.preallocated.",
      "llvm.type.", "llvm.preserve.", "llvm.callbr.",       "llvm.icall."};
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
    if (g_str_has_prefix(name, families[i]))
      return true;
  const architecture *target = architecture_for_triple(LLVMGetTarget(module));
  return engine_ir_is_target_intrinsic(id) &&
         !(target && g_str_has_prefix(name, target->ir->intrinsic_prefix));
}

NevercStatus ir_builder_intrinsic(ir_builder_ref builder, const char *name, ir_type_ref type,
                                  ir_operand_ref *function) {
  TRY(ir_check_open(builder));
  unsigned id = g_str_has_prefix(name, "llvm.") ? LLVMLookupIntrinsicID(name, strlen(name)) : 0;
  if (!id)
    return unknown_name("intrinsic", name, NULL, 0);
  if (is_reserved_intrinsic(builder->module, id, name))
    return bad_argument("name", "an intrinsic for C on this target", "'%s'", name);
  g_autoptr(GPtrArray) overloads = g_ptr_array_new();
  if (type || LLVMIntrinsicIsOverloaded(id)) {
    if (!type || !ir_is_kind(type, LLVMFunctionTypeKind) ||
        LLVMGetTypeContext(type) != builder->context ||
        !engine_ir_intrinsic_overloads(id, type, overloads))
      return bad_argument("type", result_printf("a function type that %s can have", name), "%s",
                          type ? ir_type_text(type) : "none");
  }
  LLVMValueRef last = LLVMGetLastFunction(builder->module);
  *function = LLVMGetIntrinsicDeclaration(builder->module, id, (LLVMTypeRef *)overloads->pdata,
                                          overloads->len);
  if (LLVMGetLastFunction(builder->module) != last)
    ir_adopt_global(*function);
  return OK;
}

static NevercStatus define_as_in_c(ir_builder *builder, LLVMValueRef function, LLVMLinkage linkage,
                                   const ir_function_model *model) {
  ir_save_attributes(function);
  ir_define_as_in_c(function, model);
  bind(function, linkage, LLVMGetVisibility(function));
  // The program's own declaration may have asked for the visibility that it has.
  if (!is_local(linkage) && LLVMGetVisibility(function) == LLVMDefaultVisibility &&
      ir_is_own_declaration(ir_name(function))) {
    save_binding(function);
    ir_bind_like(function, model->definition);
  }
  unsigned alignment = LLVMGetAlignment(model->definition);
  return alignment > LLVMGetAlignment(function)
             ? ir_builder_set_alignment(builder, function, alignment)
             : OK;
}

NevercStatus ir_builder_add_function(ir_builder_ref builder, const char *name, ir_type_ref type,
                                     const char *linkage, ir_operand_ref *function) {
  TRY(ir_check_unlimited(builder, "define a function"));
  unsigned number;
  const char *usual = ir_find_symbol(builder->module, name) ? "external" : "internal";
  TRY(parse_linkage(linkage ? linkage : usual, false, &number));
  TRY(ir_check_function_type(builder, type));
  ir_function_model model;
  TRY(ir_find_function_model(builder->module, type, &model));
  TRY(ir_builder_declare_function(builder, name, type, function));
  if (!LLVMIsDeclaration(*function))
    return ir_name_is_taken(*function);
  // A declaration's debug information cannot describe a body.
  ir_set_metadata(*function, IR_MD_dbg, NULL);
  TRY(define_as_in_c(builder, *function, number, &model));
  builder->open_if_naked = *function;
  builder->position = ir_position_at_end(ir_insert_block(*function, NULL, "entry"));
  return OK;
}

bool ir_is_finished(LLVMValueRef function) {
  g_autofree char *complaint =
      ir_unfinished_block(function) ? g_strdup("") : engine_ir_verify_function(function);
  return !complaint;
}

NevercStatus ir_builder_clone_function(ir_builder_ref builder, ir_operand_ref function,
                                       const char *name, ir_operand_ref *copy) {
  TRY(ir_check_unlimited(builder, "clone a function"));
  TRY(ir_check_may_edit(builder, "function", function));
  TRY(ir_check_symbol_name(name));
  if (LLVMIsDeclaration(function))
    return bad_argument("function", "one with a body", "a declaration");
  if (!ir_is_finished(function))
    return bad_argument("function", "a finished one", "one that is midway through an edit");
  ir_each_block (block, function)
    if (ir_is_address_taken(block))
      return bad_argument("function", "one without computed gotos",
                          "one whose copy could jump into the original");
  ir_function_model model;
  TRY(ir_find_function_model(builder->module, ir_value_type(function), &model));
  ir_save_name_counter(NULL);
  *copy = engine_ir_clone_function(function);
  // Clang leaves it off a static function whose address the program does not take.
  ir_copy_call_type(model.definition, *copy);
  LLVMSetLinkage(*copy, LLVMInternalLinkage);
  LLVMSetValueName2(*copy, name, strlen(name));
  ir_inherit_specialisation(ir_name(function), ir_name(*copy));
  ir_adopt_global(*copy);
  return OK;
}

static NevercStatus check_variable(const ir_builder *builder, const char *name, LLVMTypeRef type) {
  TRY(ir_check_open(builder));
  TRY(ir_check_symbol_name(name));
  return ir_check_memory_type(builder, type);
}

static LLVMValueRef new_variable(const ir_builder *builder, const char *name, LLVMTypeRef type,
                                 LLVMValueRef initializer, LLVMLinkage linkage) {
  ir_save_name_counter(NULL);
  LLVMValueRef variable = LLVMAddGlobal(builder->module, type, name);
  LLVMSetInitializer(variable, initializer);
  LLVMSetLinkage(variable, linkage);
  g_hash_table_add(ir_journal_get()->new_variables, variable);
  return ir_adopt_global(variable);
}

static NevercStatus new_variable_as_in_c(const ir_builder *builder, const char *name,
                                         LLVMTypeRef type, LLVMValueRef initializer,
                                         LLVMLinkage linkage, bool is_thread_local,
                                         LLVMValueRef *variable) {
  LLVMValueRef model = NULL;
  if (is_thread_local || !is_local(linkage))
    TRY(ir_find_variable_model(builder->module, initializer != NULL, is_thread_local, &model));
  *variable = new_variable(builder, name, type, initializer, linkage);
  if (is_thread_local)
    LLVMSetThreadLocalMode(*variable, LLVMGetThreadLocalMode(model));
  if (is_local(linkage))
    return OK;
  ir_bind_like(*variable, model);
  // C code that declares the array relies on that alignment.
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(builder->module);
  if (initializer && ir_is_kind(type, LLVMArrayTypeKind) &&
      LLVMABISizeOfType(layout, type) >= IR_MODEL_ARRAY_SIZE &&
      LLVMGetAlignment(model) > LLVMPreferredAlignmentOfGlobal(layout, *variable))
    LLVMSetAlignment(*variable, LLVMGetAlignment(model));
  return OK;
}

NevercStatus ir_builder_declare_variable(ir_builder_ref builder, const char *name, ir_type_ref type,
                                         bool is_thread_local, ir_operand_ref *variable) {
  TRY(check_variable(builder, name, type));
  ir_note_reference(builder->module, name);
  if ((*variable = ir_find_symbol(builder->module, name))) {
    bool agrees = LLVMIsAGlobalVariable(*variable) && ir_value_type(*variable) == type &&
                  LLVMIsThreadLocal(*variable) == is_thread_local;
    return agrees ? OK : ir_name_is_taken(*variable);
  }
  return new_variable_as_in_c(builder, name, type, NULL, LLVMExternalLinkage, is_thread_local,
                              variable);
}

NevercStatus ir_builder_add_variable(ir_builder_ref builder, const char *name, ir_type_ref type,
                                     ir_operand_ref initializer, const char *linkage,
                                     bool is_constant, bool is_thread_local,
                                     ir_operand_ref *variable) {
  unsigned number;
  TRY(check_variable(builder, name, type));
  TRY(parse_linkage(linkage ? linkage : "internal", false, &number));
  initializer = initializer ? initializer : LLVMConstNull(type);
  TRY(ir_take(builder, NULL, "initializer", &initializer, type));
  if (!is_local(number) && ir_find_symbol(builder->module, name))
    return ir_name_is_taken(ir_find_symbol(builder->module, name));
  size_t mark = ir_journal_mark();
  TRY(new_variable_as_in_c(builder, name, type, initializer, number, is_thread_local, variable));
  LLVMSetGlobalConstant(*variable, is_constant);
  return ir_journal_keep_if(mark, ir_check_relocatable(*variable));
}

NevercStatus ir_builder_string(ir_builder_ref builder, NevercText text, ir_operand_ref *variable) {
  TRY(ir_check_open(builder));
  LLVMValueRef bytes = LLVMConstStringInContext2(builder->context, text.Data, text.Size, false);
  *variable = new_variable(builder, ".str", LLVMTypeOf(bytes), bytes, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(*variable, true);
  LLVMSetUnnamedAddress(*variable, LLVMGlobalUnnamedAddr);
  LLVMSetAlignment(*variable, 1);
  return OK;
}

// A common or missing symbol cannot have contents of its own.
static void make_definite(LLVMValueRef variable) {
  LLVMLinkage linkage = LLVMGetLinkage(variable);
  if (linkage == LLVMCommonLinkage || linkage == LLVMExternalWeakLinkage)
    bind(variable, LLVMWeakAnyLinkage, LLVMGetVisibility(variable));
}

NevercStatus ir_builder_set_initializer(ir_builder_ref builder, ir_operand_ref variable,
                                        ir_operand_ref initializer) {
  TRY(ir_check_may_edit(builder, "variable", variable));
  const ir_journal *journal = ir_journal_get();
  if (journal->subject->function && !g_hash_table_contains(journal->new_variables, variable))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "at this phase a callback can change only the initializers of its own variables");
  TRY(ir_check_memory_type(builder, ir_value_type(variable)));
  TRY(ir_take(builder, NULL, "initializer", &initializer, ir_value_type(variable)));
  size_t mark = ir_journal_mark();
  make_definite(variable);
  if (LLVMIsDeclaration(variable))
    ir_add_entry(variable, initializer, NULL);
  else
    ir_set_operand(variable, 0, initializer);
  return ir_journal_keep_if(mark, ir_check_relocatable(variable));
}

static void restore_constant(const ir_edit *edit) {
  LLVMSetGlobalConstant(edit->value, edit->word);
}

NevercStatus ir_builder_set_constant(ir_builder_ref builder, ir_operand_ref variable,
                                     bool is_constant) {
  TRY(ir_check_may_edit(builder, "variable", variable));
  // Being constant is the only trace that its loads were folded.
  ir_variable_fate_of(NULL, variable, false);
  if (is_constant && !LLVMIsDeclaration(variable))
    make_definite(variable);
  ir_log(restore_constant, variable, IR_CHANGED_MODULE)->word = LLVMIsGlobalConstant(variable);
  if (is_constant)
    ir_log_promise(variable, IR_PROMISE_FLAGS);
  LLVMSetGlobalConstant(variable, is_constant);
  return OK;
}

static void restore_section(const ir_edit *edit) {
  LLVMSetSection(edit->value, edit->pointer ? edit->pointer : "");
}

NevercStatus ir_builder_set_section(ir_builder_ref builder, ir_operand_ref symbol,
                                    const char *section) {
  TRY(ir_check_may_edit(builder, "symbol", symbol));
  if (!ir_has_alignment(symbol))
    return bad_argument("symbol", "a function or variable", "%s", ir_describe(symbol));
  // The context keeps every section's name.
  ir_log(restore_section, symbol, IR_CHANGED_MODULE)->pointer = (void *)LLVMGetSection(symbol);
  LLVMSetSection(symbol, section);
  return OK;
}
