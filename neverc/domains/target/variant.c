#include "domains/target/variant.h"

#include "domains/ir/unit_options.h"
#include "domains/target/names.h"
#include "engine/ir_linking.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/job.h"
#include "job/paths.h"

#include <llvm-c/Core.h>

static const char *interned(const char *text, size_t length) {
  g_autofree char *copy = g_strndup(text ?: "", length);
  return g_intern_string(copy);
}

const char *target_join_features(const char *const *features, size_t count) {
  const architecture *target = architecture_for_triple(current_target_spec()->triple);
  g_autoptr(GString) joined = g_string_new("");
  for (size_t i = 0; i < count; i++)
    if (!target || g_strcmp0(features[i], target->ir->front_end_feature) != 0)
      g_string_append_printf(joined, "%s%s", joined->len ? "," : "", features[i]);
  return g_intern_string(joined->str);
}

static target_variant variant_in(const GArray *options) {
  g_autoptr(GPtrArray) all = options_all_values(options, "-target-feature");
  return (target_variant){
      g_intern_string(options_value(options, "-triple") ?: current_target_spec()->triple),
      g_intern_string(options_value(options, "-target-cpu") ?: ""),
      g_intern_string(options_value(options, "-target-abi") ?: ""),
      target_join_features((const char *const *)all->pdata, all->len)};
}

static target_variant ask_driver(void) {
  // While plugins register, the command line has not been taken apart yet.
  if (!invocation.compiler_arguments)
    return (target_variant){current_target_spec()->triple, "", "", ""};
  g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
  ir_add_option(command, paths_program());
  ir_add_driver_arguments(command);
  g_ptr_array_add(command, g_strconcat("--target=", current_target_spec()->triple, NULL));
  for (const char *const *each = NAMES("--no-default-config", "-xc", "-"); *each; each++)
    ir_add_option(command, *each);
  g_auto(GStrv) arguments = engine_ir_ask_driver((const char *const *)command->pdata, command->len);
  g_autoptr(GArray) options =
      options_parse((const char *const *)arguments, g_strv_length(arguments), OPTIONS_COMPILER);
  return variant_in(options);
}

target_variant target_current_variant(void) {
  static const task_local_type type = {sizeof(target_variant), NULL};
  if (!current_task)
    return ask_driver();
  target_variant *variant = task_local(&type);
  const struct job *job = job_current();
  if (!variant->triple)
    *variant = job && job_is_clangs(job) ? variant_in(job->options) : ask_driver();
  return *variant;
}

static const char *attribute_of(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  unsigned length = 0;
  const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return text ? interned(text, length) : NULL;
}

static const char *abi_of(LLVMModuleRef module) {
  static const char name[] = "target-abi";
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, name, strlen(name));
  unsigned length = 0;
  const char *text =
      flag ? LLVMGetMDString(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), &length)
           : NULL;
  return text ? interned(text, length) : target_current_variant().abi;
}

target_variant target_variant_of(LLVMValueRef function) {
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  return (target_variant){
      g_intern_string(LLVMGetTarget(module)),
      attribute_of(function, "target-cpu") ?: target_current_variant().cpu, abi_of(module),
      attribute_of(function, "target-features") ?: target_current_variant().features};
}
