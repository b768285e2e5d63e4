#include "domains/ir/unit_defaults.h"

#include "domains/ir/attribute_lists.h"
#include "domains/ir/c_text.h"
#include "domains/ir/steps.h"
#include "domains/ir/types.h"
#include "engine/ir_declarations.h"
#include "engine/lto.h"

// Null for a type that is no C scalar.
static const char *c_spelling(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMVoidTypeKind: return "void";
  case LLVMPointerTypeKind: return "void *";
  case LLVMFloatTypeKind: return "float";
  case LLVMDoubleTypeKind: return "double";
  case LLVMIntegerTypeKind: break;
  default: return NULL;
  }
  switch (LLVMGetIntTypeWidth(type)) {
  case 1: return "_Bool";
  case 8: return "char";
  case 16: return "short";
  case 32: return "int";
  case 64: return "__INT64_TYPE__";
  default: return NULL;
  }
}

static const char *c_parameters(LLVMTypeRef type) {
  ir_type_list parameters = ir_member_types(type);
  GString *text = g_string_new(parameters.count ? "" : "void");
  for (size_t i = 0; i < parameters.count; i++) {
    const char *spelling = c_spelling(parameters.items[i]);
    g_string_append_printf(text, "%s%s", i ? ", " : "", spelling ? spelling : "void *");
  }
  if (parameters.count && LLVMIsFunctionVarArg(type))
    g_string_append(text, ", ...");
  return result_take(g_string_free(text, false));
}

static NevercStatus compile_model(LLVMModuleRef unit, const char *result, const char *parameters,
                                  ir_function_model *model) {
  const char *text = result_printf("typedef %s type(%s); type declared, *used = declared;\n"
                                   "%s defined(%s) { __builtin_unreachable(); }",
                                   result, parameters, result, parameters);
  LLVMModuleRef sample;
  TRY(ir_compile_sample(unit, text, &sample));
  model->declaration = LLVMGetNamedFunction(sample, "declared");
  model->definition = LLVMGetNamedFunction(sample, "defined");
  return OK;
}

static bool is_narrow(LLVMTypeRef type) {
  return ir_is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) < 32;
}

static bool has_narrow_member(LLVMTypeRef type) {
  ir_type_list parameters = ir_member_types(type);
  for (size_t i = 0; i < parameters.count; i++)
    if (is_narrow(parameters.items[i]))
      return true;
  return is_narrow(LLVMGetReturnType(type));
}

static const char *const PASSING[] = {"signext", "zeroext", "inreg"};

// Whether the unit has nothing to say about a function's type, by the look of `int (int)`.
static bool is_plain(LLVMValueRef model) {
  for (size_t i = 0; i < G_N_ELEMENTS(PASSING); i++)
    if (ir_find_attribute(model, 1, PASSING[i]))
      return false;
  size_t count;
  LLVMDisposeValueMetadataEntries(LLVMGlobalCopyAllMetadata(model, &count));
  return !count && LLVMGetFunctionCallConv(model) == LLVMCCallConv;
}

NevercStatus ir_find_function_model(LLVMModuleRef unit, LLVMTypeRef type,
                                    ir_function_model *model) {
  TRY(compile_model(unit, "int", "int", model));
  model->is_exact = has_narrow_member(type) || !is_plain(model->declaration);
  if (!model->is_exact)
    return OK;
  const char *result = c_spelling(LLVMGetReturnType(type));
  return compile_model(unit, result ? result : "void", c_parameters(type), model);
}

// The type of the result at index 0, or else of a parameter. Null past the last.
static LLVMTypeRef type_at(LLVMValueRef holder, unsigned index) {
  if (index == 0)
    return LLVMGetReturnType(ir_value_type(holder));
  ir_type_list parameters = ir_member_types(ir_value_type(holder));
  return index <= parameters.count ? parameters.items[index - 1] : NULL;
}

void ir_pass_as_in_c(LLVMValueRef holder, const ir_function_model *model) {
  if (!model->is_exact)
    return;
  LLVMValueRef pattern = model->declaration;
  (LLVMIsAFunction(holder) ? LLVMSetFunctionCallConv
                           : LLVMSetInstructionCallConv)(holder, LLVMGetFunctionCallConv(pattern));
  LLVMTypeRef type;
  for (unsigned index = 0; (type = type_at(holder, index)); index++)
    for (size_t i = 0; i < G_N_ELEMENTS(PASSING) && type == type_at(pattern, index); i++) {
      if (!ir_find_attribute(pattern, index, PASSING[i]))
        continue;
      if (g_str_has_suffix(PASSING[i], "ext") && is_narrow(type) && LLVMGetIntTypeWidth(type) > 1)
        ir_mark_unknown_sign(holder, index);
      else
        ir_add_named_attribute(holder, index, PASSING[i]);
    }
}

void ir_copy_call_type(LLVMValueRef from, LLVMValueRef to) {
  if (engine_ir_metadata(to, IR_MD_kcfi_type) || engine_ir_metadata(to, IR_MD_type))
    return;
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
  for (unsigned i = 0; i < count; i++)
    LLVMGlobalAddMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                          LLVMValueMetadataEntriesGetMetadata(entries, i));
  LLVMDisposeValueMetadataEntries(entries);
}

void ir_bind_like(LLVMValueRef symbol, LLVMValueRef model) {
  // The link may be making a shared library, whatever its units were compiled for.
  engine_ir_set_dso_local(symbol, engine_ir_is_dso_local(model) && !lto_in_module() &&
                                      LLVMGetLinkage(symbol) == LLVMGetLinkage(model));
  LLVMSetVisibility(symbol, LLVMGetVisibility(model));
}

static bool has_any(LLVMValueRef function, const char *const *names) {
  while (*names && !ir_has_attribute(function, *names))
    names++;
  return *names != NULL;
}

static bool suits(LLVMValueRef function, LLVMValueRef model, const char *name) {
  // These speak of the model's own body.
  static const char *const OF_THE_BODY[] = {"strictfp", "min-legal-vector-width", NULL};
  if (g_strv_contains(OF_THE_BODY, name) || ir_has_attribute(function, name))
    return false;
  if (g_str_has_prefix(name, "ssp"))
    return !has_any(function, (const char *[]){"ssp", "sspstrong", "sspreq", "nossp", NULL});
  if (g_str_equal(name, "optsize") || g_str_equal(name, "minsize"))
    return !ir_has_attribute(function, "optnone");
  // A function without this promise gets an unwind table, so it is made only to avoid one.
  if (g_str_equal(name, "nounwind"))
    return !ir_has_attribute(model, "uwtable") && !LLVMHasPersonalityFn(function);
  return true;
}

static void add_missing_attributes(LLVMValueRef function, LLVMValueRef model) {
  ir_attribute_list all = ir_attributes_at(model, LLVMAttributeFunctionIndex);
  for (size_t i = 0; i < all.count; i++)
    if (suits(function, model, ir_attribute_name(all.items[i])))
      ir_add_attribute(function, LLVMAttributeFunctionIndex, all.items[i]);
}

// The program's headers may declare a function that the program does not use. Such a prototype
// knows more than a type: signs, the calling convention, and whether it returns twice.
static bool follow_programs_prototype(LLVMValueRef function) {
  static const char *const ABI[] = {"signext", "zeroext", "inreg",         "alignstack",
                                    "sret",    "byval",   "returns_twice", "align"};
  LLVMModuleRef sample =
      engine_ir_declare_from_source(LLVMGetValueContext(function), ir_name(function));
  if (!sample)
    return false;
  LLVMValueRef prototype = LLVMGetNamedFunction(sample, ir_name(function));
  bool fits = prototype && ir_value_type(prototype) == ir_value_type(function);
  if (fits) {
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(prototype));
    for (int index = LLVMAttributeFunctionIndex; index <= (int)LLVMCountParams(function); index++)
      for (size_t i = 0; i < G_N_ELEMENTS(ABI); i++)
        if (ir_find_attribute(prototype, index, ABI[i]))
          ir_add_attribute(function, index, ir_find_attribute(prototype, index, ABI[i]));
    ir_copy_call_type(prototype, function);
  }
  LLVMDisposeModule(sample);
  return fits;
}

void ir_mark_if_returns_twice(LLVMValueRef function) {
  static const char *const RETURN_TWICE[] = {"setjmp",  "_setjmp", "sigsetjmp",  "__sigsetjmp",
                                             "savectx", "vfork",   "getcontext", NULL};
  if (g_strv_contains(RETURN_TWICE, ir_name(function)))
    ir_add_named_attribute(function, LLVMAttributeFunctionIndex, "returns_twice");
}

void ir_declare_as_in_c(LLVMValueRef function, const ir_function_model *model) {
  if (!follow_programs_prototype(function))
    ir_pass_as_in_c(function, model);
  add_missing_attributes(function, model->declaration);
  ir_mark_if_returns_twice(function);
  ir_copy_call_type(model->declaration, function);
  ir_bind_like(function, model->declaration);
}

void ir_define_as_in_c(LLVMValueRef function, const ir_function_model *model) {
  ir_remove_attribute(function, LLVMAttributeFunctionIndex, "nonlazybind");
  add_missing_attributes(function, model->definition);
}

NevercStatus ir_find_variable_model(LLVMModuleRef unit, bool is_definition, bool is_thread_local,
                                    LLVMValueRef *model) {
  const char *text = result_printf(
      "%s %s char model[%d] %s; void *use(void) { return &model; }", is_definition ? "" : "extern",
      is_thread_local ? "_Thread_local" : "", IR_MODEL_ARRAY_SIZE, is_definition ? "= {1}" : "");
  LLVMModuleRef sample;
  TRY(ir_compile_sample(unit, text, &sample));
  *model = LLVMGetNamedGlobal(sample, "model");
  return OK;
}
