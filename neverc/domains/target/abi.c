// The TARGET_ABI table.
#include "domains/target/names.h"
#include "domains/target/placement.h"
#include "domains/target/variant.h"
#include "engine/target_abi.h"
#include "slots/target.h"

#include <llvm-c/Core.h>

NevercStatus target_abi_get_scalar_layout(target_ref, const char *name,
                                          NevercTargetLayout *layout) {
  abi_scalar scalars[ABI_SCALAR_COUNT];
  const char *names[ABI_SCALAR_COUNT];
  engine_abi_scalars(current_target_spec()->triple, scalars);
  for (size_t i = 0; i < ABI_SCALAR_COUNT; i++) {
    names[i] = scalars[i].name;
    if (g_str_equal(names[i], name)) {
      *layout = (NevercTargetLayout){scalars[i].layout.size, scalars[i].layout.alignment};
      return OK;
    }
  }
  return unknown_name("scalar type", name, names, ABI_SCALAR_COUNT);
}

NevercStatus target_abi_get_layout(target_ref, c_type_ref type, NevercTargetLayout *layout) {
  abi_layout found;
  if (!engine_abi_type_layout(type, &found))
    return bad_argument("type", "a complete object type of fixed size", "one without a size");
  *layout = (NevercTargetLayout){found.size, found.alignment};
  return OK;
}

static placement place(placer *call, const abi_value *value, bool is_result, LLVMTypeRef pointer) {
  if (value->kind == ABI_IGNORED)
    return (placement){.stack_offset = -1};
  if (is_result)
    return value->kind == ABI_DIRECT ? place_result(call, value->type)
                                     : place_result_address(call, value->is_marked);
  if (value->kind == ABI_ON_STACK)
    return place_copy(call, value->layout.size, value->layout.alignment);
  return place_argument(call, value->kind == ABI_DIRECT ? value->type : pointer, value->is_marked);
}

static NevercTargetPassing passing_of(placer *call, const abi_value *value, bool is_result,
                                      LLVMTypeRef pointer) {
  placement found = place(call, value, is_result, pointer);
  name_list registers = {};
  for (unsigned i = 0; i < found.count; i++)
    list_add(&registers, engine_target_register_name(call->tables, found.registers[i]));
  NevercPassingKind kind = NEVERC_PASSING_VALUE;
  if (value->kind == ABI_IGNORED)
    kind = NEVERC_PASSING_IGNORED;
  else if (value->kind == ABI_BY_ADDRESS || found.is_address)
    kind = NEVERC_PASSING_ADDRESS;
  return (NevercTargetPassing){kind, {registers.items, registers.count}, found.stack_offset};
}

static NevercStatus place_signature(const GArray *values, call_kind kind, LLVMTypeRef pointer,
                                    NevercTargetSignature *signature) {
  target_variant variant = target_current_variant();
  placer call;
  TRY(placer_begin(&call, &variant, kind));
  g_autofree char *layout = engine_target_data_layout(variant.triple);
  call.layout = LLVMCreateTargetData(layout);
  NevercTargetPassing *all = result_alloc(values->len * sizeof *all);
  for (unsigned i = 0; i < values->len; i++)
    all[i] = passing_of(&call, &g_array_index(values, abi_value, i), i == 0, pointer);
  LLVMDisposeTargetData(call.layout);
  *signature = (NevercTargetSignature){all[0], {all + 1, values->len - 1}};
  return OK;
}

NevercStatus target_abi_get_signature(target_ref, c_type_ref type,
                                      NevercTargetSignature *signature) {
  static const char *const problems[] = {
      [ABI_NO_PROTOTYPE] = "a type that is no function or has no prototype",
      [ABI_INCOMPLETE] = "one whose parameters or result lack a fixed size",
      [ABI_OTHER_CONVENTION] = "one with another calling convention"};
  LLVMContextRef context = LLVMContextCreate();
  g_autoptr(GArray) values = g_array_new(false, false, sizeof(abi_value));
  call_kind kind = {};
  abi_problem problem = engine_abi_classify(type, context, values, &kind.is_variadic);
  NevercStatus status =
      problem == ABI_CLASSIFIED
          ? place_signature(values, kind, LLVMPointerTypeInContext(context, 0), signature)
          : bad_argument("type", "a function type", "%s", problems[problem]);
  LLVMContextDispose(context);
  return status;
}
