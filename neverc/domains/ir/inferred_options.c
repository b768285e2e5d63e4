// Working out a unit's options from its IR, where the command that made it is gone.
#include "domains/ir/attribute_lists.h"
#include "domains/ir/pipelines.h"
#include "domains/ir/unit_options.h"
#include "domains/ir/values.h"

// The back end reads the other module flags itself, for old and new code alike.
static const struct {
  const char *flag;
  uint64_t value;
  const char *options[2];
} FLAG_OPTIONS[] = {
    {"wchar_size", 2, {"-fwchar-type=short", "-fno-signed-wchar"}},
    {"min_enum_size", 1, {"-fshort-enums"}},
    {"uwtable", 0, {"-funwind-tables=0"}},
    {"uwtable", 1, {"-funwind-tables=1"}},
    {"uwtable", 2, {"-funwind-tables=2"}},
    {"frame-pointer", 0, {"-mframe-pointer=none"}},
    {"NumRegisterParameters", 1, {"-mregparm", "1"}},
    {"NumRegisterParameters", 2, {"-mregparm", "2"}},
    {"NumRegisterParameters", 3, {"-mregparm", "3"}},
    {"RtLibUseGOT", 1, {"-fno-plt"}},
    {"direct-access-external-data", 1, {"-fdirect-access-external-data"}},
    {"kcfi", 1, {"-fsanitize=kcfi"}},
    {"cfi-normalize-integers", 1, {"-fsanitize-cfi-icall-experimental-normalize-integers"}},
};

// One function with such an attribute is enough, as each only makes code safer. The last one wins.
static const struct {
  const char *attribute, *options[2];
} ATTRIBUTE_OPTIONS[] = {
    {"noredzone", {"-disable-red-zone"}},
    {"noimplicitfloat", {"-no-implicit-float"}},
    {"null_pointer_is_valid", {"-fno-delete-null-pointer-checks"}},
    {"ssp", {"-stack-protector", "1"}},
    {"sspstrong", {"-stack-protector", "2"}},
    {"sspreq", {"-stack-protector", "3"}},
    {"safestack", {"-fsanitize=safe-stack"}},
    {"shadowcallstack", {"-fsanitize=shadow-call-stack"}},
    {"sanitize_memtag", {"-fsanitize=memtag-stack"}},
    {"speculative_load_hardening", {"-mspeculative-load-hardening"}},
    {"fn_ret_thunk_extern", {"-mfunction-return=thunk-extern"}},
};

// Text attributes that describe one function, instrument it, or have options of their own below.
static const char *const NOT_INHERITED_PREFIXES[] = {"target-",
                                                     "tune-cpu",
                                                     "fmv-",
                                                     "min-legal-vector-width",
                                                     "alloc-",
                                                     "interrupt",
                                                     "signal",
                                                     "cmse_",
                                                     "aarch64_",
                                                     "no_caller_saved_registers",
                                                     "no_callee_saved_registers",
                                                     "dontcall-",
                                                     "modular-format",
                                                     "implicit-section-name",
                                                     "wasm-",
                                                     "warn-stack-size",
                                                     "instrument-function-",
                                                     "function-instrument",
                                                     "xray-",
                                                     "fentry-call",
                                                     "mnop-mcount",
                                                     "mrecord-mcount",
                                                     "use-sample-",
                                                     "sample-profile-",
                                                     "neverc"};

static void add_pair(GPtrArray *options, const char *const pair[2]) {
  ir_add_option(options, pair[0]);
  if (pair[1])
    ir_add_option(options, pair[1]);
}

static char *text_flag(LLVMModuleRef module, const char *name) {
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, name, strlen(name));
  unsigned length = 0;
  const char *text =
      flag ? LLVMGetMDString(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), &length)
           : NULL;
  return g_strndup(text, length);
}

static void infer_from_flags(LLVMModuleRef module, GPtrArray *options) {
  for (size_t i = 0; i < G_N_ELEMENTS(FLAG_OPTIONS); i++)
    if (ir_module_flag(module, FLAG_OPTIONS[i].flag) == FLAG_OPTIONS[i].value)
      add_pair(options, FLAG_OPTIONS[i].options);
  g_autofree char *abi = text_flag(module, "target-abi"), *hash = text_flag(module, "kcfi-hash");
  if (abi)
    add_pair(options, (const char *[]){"-target-abi", abi});
  if (hash)
    g_ptr_array_add(options, g_strconcat("-fsanitize-kcfi-hash=", hash, NULL));
}

static char *text_attribute(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  unsigned length = 0;
  const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return g_strndup(text, length);
}

// Some functions may be meant only for better processors, so the model is the most modest one.
static LLVMValueRef function_with_fewest_features(LLVMModuleRef module) {
  LLVMValueRef model = NULL;
  size_t fewest = SIZE_MAX;
  ir_each_function (function, module) {
    g_autofree char *features = text_attribute(function, "target-features");
    size_t count = 0;
    for (const char *each = features; each && (each = strchr(each, '+')); each++)
      count++;
    if (features && count < fewest) {
      fewest = count;
      model = function;
    }
  }
  return model;
}

static void remove_with_value(GPtrArray *options, const char *name) {
  for (guint i; g_ptr_array_find_with_equal_func(options, name, g_str_equal, &i);)
    g_ptr_array_remove_range(options, i, MIN(2, options->len - i));
}

static void infer_processor(LLVMValueRef model, GPtrArray *options) {
  static const char *const NAMES[][2] = {{"target-cpu", "-target-cpu"},
                                         {"tune-cpu", "-tune-cpu"},
                                         {"target-features", "-target-feature"}};
  for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
    remove_with_value(options, NAMES[i][1]);
    g_autofree char *text = text_attribute(model, NAMES[i][0]);
    g_auto(GStrv) values = g_strsplit(text ? text : "", ",", 0);
    for (char **value = values; *value; value++)
      add_pair(options, (const char *[]){NAMES[i][1], *value});
  }
}

static void inherit_text_attribute(LLVMAttributeRef attribute, GPtrArray *options) {
  unsigned length, value_length;
  const char *key = LLVMGetStringAttributeKind(attribute, &length);
  const char *value = LLVMGetStringAttributeValue(attribute, &value_length);
  g_autofree char *text =
      g_strdup_printf("%.*s=%.*s", length, key, value_length, value ? value : "");
  for (size_t i = 0; i < G_N_ELEMENTS(NOT_INHERITED_PREFIXES); i++)
    if (g_str_has_prefix(text, NOT_INHERITED_PREFIXES[i]))
      return;
  add_pair(options, (const char *[]){"-default-function-attr", text});
  if (g_str_equal(text, "no-builtins="))
    ir_add_option(options, "-fno-builtin");
}

// An option marks nearly every function, where an attribute in the source marks a few.
static void infer_from_text_attributes(const GPtrArray *functions, GPtrArray *options) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < functions->len; i++) {
    ir_attribute_list all = ir_attributes_at(functions->pdata[i], LLVMAttributeFunctionIndex);
    for (size_t j = 0; j < all.count; j++) {
      size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, all.items[j])) + 1;
      g_hash_table_insert(counts, all.items[j], GSIZE_TO_POINTER(count));
      if (count == (functions->len + 1) / 2 && LLVMIsStringAttribute(all.items[j]))
        inherit_text_attribute(all.items[j], options);
    }
  }
}

static void infer_from_attributes(const GPtrArray *functions, GPtrArray *options) {
  for (size_t i = 0; i < G_N_ELEMENTS(ATTRIBUTE_OPTIONS); i++) {
    bool found = false;
    for (guint j = 0; j < functions->len && !found; j++)
      found = ir_has_attribute(functions->pdata[j], ATTRIBUTE_OPTIONS[i].attribute);
    if (found)
      add_pair(options, ATTRIBUTE_OPTIONS[i].options);
  }
  infer_from_text_attributes(functions, options);
}

void ir_infer_options(LLVMModuleRef module, GPtrArray *options) {
  // Clang always writes this flag. In other IR, the lack of a flag says nothing.
  if (ir_module_flag(module, "wchar_size"))
    infer_from_flags(module, options);
  LLVMValueRef model = function_with_fewest_features(module);
  if (model)
    infer_processor(model, options);
  g_autoptr(GPtrArray) definitions = g_ptr_array_new(), declarations = g_ptr_array_new();
  ir_each_function (function, module)
    if (!LLVMGetIntrinsicID(function))
      g_ptr_array_add(LLVMIsDeclaration(function) ? declarations : definitions, function);
  infer_from_attributes(definitions->len ? definitions : declarations, options);
}
