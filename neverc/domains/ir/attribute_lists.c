#include "domains/ir/attribute_lists.h"

#include "domains/ir/steps.h"

unsigned ir_attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

ir_attribute_list ir_attributes_at(LLVMValueRef holder, LLVMAttributeIndex index) {
  bool is_function = LLVMIsAFunction(holder) != NULL;
  size_t count =
      (is_function ? LLVMGetAttributeCountAtIndex : LLVMGetCallSiteAttributeCount)(holder, index);
  ir_attribute_list all = {result_alloc(count * sizeof(LLVMAttributeRef)), count, count};
  (is_function ? LLVMGetAttributesAtIndex : LLVMGetCallSiteAttributes)(holder, index, all.items);
  return all;
}

// LLVM writes its own as "name", "name(text)" or "name text".
const char *ir_attribute_name(LLVMAttributeRef attribute) {
  unsigned length;
  if (LLVMIsStringAttribute(attribute)) {
    const char *name = LLVMGetStringAttributeKind(attribute, &length);
    return result_text(name, length);
  }
  g_autofree char *whole = engine_ir_attribute_text(attribute);
  return result_text(whole, strcspn(whole, "( "));
}

LLVMAttributeRef ir_find_attribute(LLVMValueRef holder, LLVMAttributeIndex index,
                                   const char *name) {
  unsigned kind = ir_attribute_kind(name);
  if (LLVMIsAFunction(holder))
    return kind ? LLVMGetEnumAttributeAtIndex(holder, index, kind)
                : LLVMGetStringAttributeAtIndex(holder, index, name, strlen(name));
  return kind ? LLVMGetCallSiteEnumAttribute(holder, index, kind)
              : LLVMGetCallSiteStringAttribute(holder, index, name, strlen(name));
}

// Every new instruction asks, so the kind is looked up once.
bool ir_is_naked(LLVMValueRef function) {
  static _Atomic unsigned kind;
  if (!kind)
    kind = ir_attribute_kind("naked");
  return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind) != NULL;
}

void ir_add_attribute(LLVMValueRef holder, LLVMAttributeIndex index, LLVMAttributeRef attribute) {
  (LLVMIsAFunction(holder) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(holder, index,
                                                                                 attribute);
}

void ir_add_named_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name) {
  LLVMContextRef context = LLVMGetValueContext(holder);
  ir_add_attribute(holder, index,
                   ir_attribute_kind(name)
                       ? LLVMCreateEnumAttribute(context, ir_attribute_kind(name), 0)
                       : LLVMCreateStringAttribute(context, name, strlen(name), "", 0));
}

void ir_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name) {
  bool is_function = LLVMIsAFunction(holder) != NULL;
  if (ir_attribute_kind(name))
    (is_function ? LLVMRemoveEnumAttributeAtIndex
                 : LLVMRemoveCallSiteEnumAttribute)(holder, index, ir_attribute_kind(name));
  else
    (is_function ? LLVMRemoveStringAttributeAtIndex
                 : LLVMRemoveCallSiteStringAttribute)(holder, index, name, strlen(name));
}

static void restore_attributes(const ir_edit *edit) {
  engine_ir_set_attributes(edit->value, edit->word);
}

void ir_save_attributes(LLVMValueRef holder) {
  ir_log(restore_attributes, holder, ir_change_of(holder))->word = engine_ir_attributes(holder);
}
