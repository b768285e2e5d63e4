// The attributes of functions, calls and their parameters.

#include "domains/ir/attribute_lists.h"
#include "domains/ir/operands.h"
#include "domains/ir/promises.h"

// A function or call, and LLVM's index of the part that is meant.
typedef struct attribute_site {
  LLVMValueRef holder;
  LLVMAttributeIndex index;
} attribute_site;

static NevercStatus find_site(LLVMValueRef value, int32_t index, attribute_site *site) {
  *site = (attribute_site){value, index};
  if (LLVMIsAArgument(value)) {
    *site = (attribute_site){ir_function_of(value), ir_parameter_index(value) + 1};
    return index == -1 ? OK : bad_argument("index", "none, for an argument", "%d", index);
  }
  if (!LLVMIsAFunction(value) && ir_operand_classify(value) != KIND_IR_CALL)
    return bad_argument("value", "a function, a call or an argument", "%s", ir_describe(value));
  unsigned count = LLVMIsAFunction(value) ? LLVMCountParams(value) : LLVMGetNumArgOperands(value);
  if (index < -1 || index > (int64_t)count)
    return bad_argument("index", result_printf("-1 to %u", count), "%d", index);
  return OK;
}

static LLVMAttributeRef find_own(attribute_site site, const char *name) {
  return ir_find_attribute(site.holder, site.index, name);
}

static NevercStatus find_attribute(LLVMValueRef value, const char *name, int32_t index,
                                   LLVMAttributeRef *attribute) {
  attribute_site site;
  TRY(find_site(value, index, &site));
  *attribute = find_own(site, name);
  if (!*attribute && ir_direct_callee(value))
    *attribute = find_own((attribute_site){ir_direct_callee(value), site.index}, name);
  return OK;
}

static const char *text_of(LLVMAttributeRef attribute) {
  unsigned length;
  if (LLVMIsStringAttribute(attribute)) {
    const char *text = LLVMGetStringAttributeValue(attribute, &length);
    return length ? result_text(text, length) : "";
  }
  g_autofree char *whole = engine_ir_attribute_text(attribute);
  const char *rest = whole + strcspn(whole, "( ");
  return *rest ? result_text(rest + 1, strlen(rest + 1) - (*rest == '(')) : "";
}

NevercStatus ir_core_get_attributes(ir_operand_ref value, string_list *names) {
  attribute_site site;
  TRY(find_site(value, -1, &site));
  ir_attribute_list all = ir_attributes_at(site.holder, site.index);
  for (size_t i = 0; i < all.count; i++)
    list_add(names, ir_attribute_name(all.items[i]));
  return OK;
}

NevercStatus ir_core_has_attribute(ir_operand_ref value, const char *name, int32_t index,
                                   bool *found) {
  LLVMAttributeRef attribute = NULL;
  TRY(find_attribute(value, name, index, &attribute));
  *found = attribute != NULL;
  return OK;
}

NevercStatus ir_core_get_attribute(ir_operand_ref value, const char *name, int32_t index,
                                   const char **text) {
  LLVMAttributeRef attribute = NULL;
  TRY(find_attribute(value, name, index, &attribute));
  *text = attribute ? text_of(attribute) : NULL;
  return OK;
}

// LLVM's parser knows which attributes take what, and checks it.
static NevercStatus parse_builtin(const ir_builder *builder, const char *name, const char *text,
                                  LLVMAttributeIndex index, LLVMAttributeRef *attribute) {
  enum { TEXT_LIMIT = 256 };
  if (strlen(text) > TEXT_LIMIT || strpbrk(text, "\n\r;@!%#=\""))
    return bad_argument("text", "what stands in an attribute's parentheses", "'%s'", text);
  const char *spelling = *text ? result_printf("%s(%s)", name, text) : name;
  const char *source = (int)index == -1 ? result_printf("declare void @f() %s", spelling)
                                        : result_printf("declare void @f(ptr %s)", spelling);
  g_autofree char *problem = NULL;
  LLVMModuleRef scratch = engine_ir_parse_module(builder->context, source, &problem);
  *attribute = NULL;
  if (scratch) {
    attribute_site site = {LLVMGetFirstFunction(scratch), (int)index == -1 ? index : 1};
    *attribute = find_own(site, name);
    LLVMDisposeModule(scratch);
  }
  return *attribute ? OK
                    : bad_argument("name", "an attribute for this place", "'%s' (%s)", spelling,
                                   problem ? problem : "it does not apply");
}

static NevercStatus make_attribute(const ir_builder *builder, const char *name, const char *text,
                                   LLVMAttributeIndex index, LLVMAttributeRef *attribute) {
  static const char *const typed[] = {"byval", "byref", "sret", "elementtype", NULL};
  if (text && g_strv_contains(typed, name)) {
    LLVMTypeRef type;
    TRY(ir_core_get_module_type(builder->module, text, &type));
    TRY(ir_check_memory_type(builder, type));
    *attribute = LLVMCreateTypeAttribute(builder->context, ir_attribute_kind(name), type);
    return OK;
  }
  if (ir_attribute_kind(name))
    return parse_builtin(builder, name, text ? text : "", index, attribute);
  if (!text || !*name)
    return bad_argument("name", "one of LLVM's attributes, or another with a text", "'%s'", name);
  *attribute = LLVMCreateStringAttribute(builder->context, name, strlen(name), text, strlen(text));
  return OK;
}

static void save_attributes(LLVMValueRef holder) {
  ir_save_attributes(holder);
  ir_require_verifier(holder);
}

NevercStatus ir_builder_add_attribute(ir_builder_ref builder, ir_operand_ref value,
                                      const char *name, const char *text, int32_t index) {
  attribute_site site;
  LLVMAttributeRef attribute = NULL;
  TRY(ir_check_may_edit(builder, "value", value));
  TRY(find_site(value, index, &site));
  TRY(make_attribute(builder, name, text, site.index, &attribute));
  save_attributes(site.holder);
  ir_add_attribute(site.holder, site.index, attribute);
  if (ir_attribute_kind(name))
    ir_log_promise(site.holder, ir_attribute_promise(ir_attribute_kind(name)));
  return OK;
}

NevercStatus ir_builder_remove_attribute(ir_builder_ref builder, ir_operand_ref value,
                                         const char *name, int32_t index) {
  attribute_site site;
  TRY(ir_check_may_edit(builder, "value", value));
  TRY(find_site(value, index, &site));
  if (!find_own(site, name))
    return OK;
  save_attributes(site.holder);
  ir_remove_attribute(site.holder, site.index, name);
  return OK;
}
