// The CALLING_CONVENTION table. An assigned register is an attribute of its parameter, so that it
// follows the parameter through optimisation and into bitcode.
#include "domains/target/conventions.h"

#include "domains/ir/subject.h"
#include "domains/target/names.h"
#include "domains/target/placement.h"
#include "domains/target/registers.h"
#include "domains/target/variant.h"
#include "host/diagnostics.h"
#include "host/transaction.h"
#include "slots/target.h"

#include <llvm-c/Core.h>
#include <stdatomic.h>

static const char register_attribute[] = "neverc-register";
static atomic_bool assigned_any;

// LLVM-C has no constant for this convention.
enum { PRESERVE_NONE = 21 };
static const char *const convention_names[] = {"c", "fast", "preserve_most", "preserve_all",
                                               "preserve_none"};
static const unsigned convention_numbers[] = {LLVMCCallConv, LLVMFastCallConv,
                                              LLVMPreserveMostCallConv, LLVMPreserveAllCallConv,
                                              PRESERVE_NONE};

static const char *name_of(LLVMValueRef value) {
  size_t length = 0;
  return LLVMGetValueName2(value, &length);
}

static LLVMAttributeRef attribute_at(LLVMValueRef function, LLVMAttributeIndex index,
                                     const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  return kind ? LLVMGetEnumAttributeAtIndex(function, index, kind)
              : LLVMGetStringAttributeAtIndex(function, index, name, strlen(name));
}

static bool has_attribute(LLVMValueRef function, const char *name) {
  return attribute_at(function, LLVMAttributeFunctionIndex, name) != NULL;
}

static bool is_must_tail(LLVMValueRef value) {
  return value && LLVMIsACallInst(value) && LLVMGetTailCallKind(value) == LLVMTailCallKindMustTail;
}

static bool makes_must_tail_call(LLVMValueRef function) {
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    if (is_must_tail(LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block))))
      return true;
  return false;
}

static const char *obstacle_in_use(LLVMValueRef function, LLVMUseRef use) {
  LLVMValueRef user = LLVMGetUser(use);
  if (!(LLVMIsACallInst(user) || LLVMIsAInvokeInst(user)) ||
      use != LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1))
    return "its address is taken";
  if (LLVMGetCalledFunctionType(user) != LLVMGlobalGetValueType(function))
    return "it is called with another signature than its own";
  return is_must_tail(user) ? "it is the target of a musttail call" : NULL;
}

static const char *obstacle_of(LLVMValueRef function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  if (LLVMIsDeclaration(function))
    return "it is defined elsewhere";
  if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
    return "it has external linkage";
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
    return "it is variadic";
  if (has_attribute(function, "naked"))
    return "it is naked";
  if (makes_must_tail_call(function))
    return "it makes a musttail call";
  const char *found = NULL;
  for (LLVMUseRef use = LLVMGetFirstUse(function); use && !found; use = LLVMGetNextUse(use))
    found = obstacle_in_use(function, use);
  return found;
}

static NevercStatus refuse(LLVMValueRef function, const char *reason) {
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "cannot change how '%s' is called: %s",
              name_of(function), reason);
}

static NevercStatus require_no_transaction(void) {
  return transaction_current()
             ? fail(NEVERC_STATUS_INVALID_STATE, "this cannot be used inside a transaction")
             : OK;
}

static NevercStatus begin_change(LLVMValueRef function) {
  ir_subject *subject = NULL;
  TRY(frame_subject(current_scope, &ir_subject_type, (void *)&subject));
  if (!subject->editable || (subject->function && subject->function != function))
    return fail(NEVERC_STATUS_INVALID_STATE, "this callback may not change '%s'; use a module pass",
                name_of(function));
  TRY(require_no_transaction());
  const char *obstacle = obstacle_of(function);
  if (obstacle)
    return refuse(function, obstacle);
  subject->changes |= IR_CHANGED_MODULE;
  return OK;
}

// The register that is assigned to a parameter, or 0.
static unsigned assigned_register(const target_tables *tables, LLVMValueRef function,
                                  unsigned index) {
  LLVMAttributeRef attribute = attribute_at(function, index + 1, register_attribute);
  unsigned length = 0;
  const char *name = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return length ? register_named(tables, name) : 0;
}

static bool has_assignment(LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (attribute_at(function, i + 1, register_attribute))
      return true;
  return false;
}

// Whether the registers for a value of this type depend on the CPU's features.
static bool has_variable_placement(const placer *call, LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMScalableVectorTypeKind:
  case LLVMTargetExtTypeKind: return true;
  case LLVMStructTypeKind: return !call->rules.packs_floats;
  case LLVMHalfTypeKind:
  case LLVMBFloatTypeKind:
  case LLVMFP128TypeKind: return !call->rules.has_fixed_vectors;
  case LLVMArrayTypeKind:
    return !call->rules.splits_arrays ||
           (LLVMGetArrayLength2(type) > MAX_VALUE_REGISTERS && !call->rules.splitting) ||
           has_variable_placement(call, LLVMGetElementType(type));
  case LLVMVectorTypeKind: {
    unsigned long long bits = LLVMSizeOfTypeInBits(call->layout, type);
    return !call->rules.has_fixed_vectors || (bits != 64 && bits != 128) ||
           LLVMGetVectorSize(type) == 1 ||
           LLVMSizeOfTypeInBits(call->layout, LLVMGetElementType(type)) < 8;
  }
  default:
    return LLVMSizeOfTypeInBits(call->layout, type) > 16ULL * call->rules.word &&
           LLVMGetTypeKind(type) != LLVMX86_FP80TypeKind;
  }
}

static NevercStatus begin_call(LLVMValueRef function, placer *call) {
  target_variant variant = target_variant_of(function);
  TRY(placer_begin(call, &variant,
                   (call_kind){LLVMGetFunctionCallConv(function) == LLVMFastCallConv,
                               LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function))}));
  call->layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  return OK;
}

static placement place_parameter(LLVMValueRef function, unsigned index, placer *call) {
  bool is_marked = attribute_at(function, index + 1, "inreg");
  LLVMValueRef parameter = LLVMGetParam(function, index);
  LLVMAttributeRef copy = attribute_at(function, index + 1, "byval");
  LLVMAttributeRef alignment = attribute_at(function, index + 1, "align");
  if (attribute_at(function, index + 1, "sret"))
    return place_result_address(call, is_marked);
  if (!copy)
    return place_argument(call, LLVMTypeOf(parameter), is_marked);
  return place_copy(call, LLVMABISizeOfType(call->layout, LLVMGetTypeAttributeValue(copy)),
                    alignment ? LLVMGetEnumAttributeValue(alignment) : 1);
}

static bool takes_one_register(const placement *place) {
  return place->count == 1 && place->stack_offset < 0;
}

// Finds where the ABI puts each parameter.
static NevercStatus place_parameters(LLVMValueRef function, placer *call, placement *places) {
  TRY(begin_call(function, call));
  unsigned convention = LLVMGetFunctionCallConv(function);
  if (convention != LLVMCCallConv && convention != LLVMFastCallConv)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "argument registers need the convention 'c' or 'fast', which '%s' does not have",
                name_of(function));
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
    if (has_variable_placement(call, type) || attribute_at(function, i + 1, "nest"))
      return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                  "the registers of parameter %u of '%s' are not fixed by its type", i,
                  name_of(function));
    places[i] = place_parameter(function, i, call);
  }
  return OK;
}

// The back end adds these calls, and gives the hooks the function's address.
static bool awaits_tracing_hooks(LLVMValueRef function) {
  const char *const *names =
      NAMES("instrument-function-entry-inlined", "instrument-function-exit-inlined");
  for (; *names; names++) {
    LLVMAttributeRef hook = attribute_at(function, LLVMAttributeFunctionIndex, *names);
    unsigned length = 0;
    if (hook && name_matches(LLVMGetStringAttributeValue(hook, &length),
                             NAMES("__cyg_profile_func_enter", "__cyg_profile_func_exit")))
      return true;
  }
  return false;
}

static const char *obstacle_to_registers(LLVMValueRef function) {
  if (awaits_tracing_hooks(function))
    return "its address is taken by -finstrument-functions-after-inlining";
  LLVMValueRef model = NULL;
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, "Code Model", strlen("Code Model"));
  if (flag) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMGetMDNodeOperands(LLVMMetadataAsValue(context, flag), &model);
  }
  enum { LARGE_CODE_MODEL = 4 };
  if (model && LLVMConstIntGetZExtValue(model) == LARGE_CODE_MODEL)
    return "the large code model calls it through a register";
  if (has_attribute(function, "fentry-call") || has_attribute(function, "function-instrument") ||
      has_attribute(function, "xray-instruction-threshold") ||
      has_attribute(function, "split-stack"))
    return "code at its entry keeps only the standard argument registers";
  return NULL;
}

static bool exists_for(LLVMValueRef function, const target_tables *tables, unsigned reg) {
  const calls_description *calls = architecture_of(tables)->calls;
  target_variant variant = target_variant_of(function);
  return !calls->has_register ||
         calls->has_register(&variant, engine_target_register_name(tables, reg));
}

static NevercStatus check_register(const target_tables *tables, LLVMValueRef function,
                                   unsigned index, const placement *usual, unsigned reg) {
  const char *name = engine_target_register_name(tables, reg);
  if (!takes_one_register(usual))
    return refuse(function, result_printf("parameter %u %s", index,
                                          usual->count > 1 ? "takes several registers"
                                                           : "is passed on the stack"));
  register_width width = register_width_of(tables, usual->registers[0]);
  if (register_width_of(tables, reg).bank != width.bank)
    return refuse(function, result_printf("parameter %u needs a %s register, not %s", index,
                                          width.bank == BANK_GENERAL ? "general" : "vector", name));
  if (!register_in_width(tables, reg, width) || !exists_for(function, tables, reg))
    return refuse(function, result_printf("%s cannot hold parameter %u", name, index));
  const calls_description *convention = architecture_of(tables)->calls;
  const char *whole = convention->whole[width.bank];
  reg = register_in_width(tables, reg, register_width_of(tables, register_named(tables, whole)));
  if (!reg || !name_matches(engine_target_register_name(tables, reg), convention->assignable))
    return refuse(function, result_printf("%s is callee-saved, reserved, or used by prologues or "
                                          "the linker",
                                          name));
  if (g_strcmp0(engine_target_register_name(tables, reg), convention->probe_register) == 0 &&
      has_attribute(function, "probe-stack"))
    return refuse(function, result_printf("its stack probes use %s", convention->probe_register));
  return OK;
}

static NevercStatus check_clashes(const target_tables *tables, LLVMValueRef function,
                                  const placement *usual, const unsigned *wanted, unsigned index,
                                  unsigned named) {
  for (unsigned other = 0; other < LLVMCountParams(function); other++) {
    placement taken = wanted[other] ? (placement){{wanted[other]}, .count = 1} : usual[other];
    for (unsigned i = 0; other != index && i < taken.count; i++)
      if (engine_target_registers_overlap(tables, taken.registers[i], wanted[index]))
        return refuse(function,
                      result_printf("parameters %u and %u would clash in %s", MIN(index, other),
                                    MAX(index, other), engine_target_register_name(tables, named)));
  }
  return OK;
}

// `wanted` has a register or 0 for each parameter.
static NevercStatus plan_moves(LLVMValueRef function, const unsigned *wanted, GArray *moves) {
  const char *obstacle = obstacle_of(function) ?: obstacle_to_registers(function);
  if (obstacle)
    return refuse(function, obstacle);
  placer call = {};
  placement *usual = result_alloc(LLVMCountParams(function) * sizeof *usual);
  TRY(place_parameters(function, &call, usual));
  // Registers clash in the width that the values have.
  unsigned *taken = result_alloc(LLVMCountParams(function) * sizeof *taken);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    if (!wanted[i])
      continue;
    TRY(check_register(call.tables, function, i, &usual[i], wanted[i]));
    taken[i] = register_in_width(call.tables, wanted[i],
                                 register_width_of(call.tables, usual[i].registers[0]));
  }
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    if (!taken[i])
      continue;
    TRY(check_clashes(call.tables, function, usual, taken, i, wanted[i]));
    argument_move move = {usual[i].registers[0], taken[i]};
    g_array_append_val(moves, move);
  }
  return OK;
}

NevercStatus calling_convention_get_obstacle(ir_operand_ref function, const char **reason) {
  TRY(require_no_transaction());
  *reason = obstacle_of(function);
  return OK;
}

NevercStatus calling_convention_get_convention(ir_operand_ref function, NevercName *convention) {
  *convention = "other";
  for (size_t i = 0; i < G_N_ELEMENTS(convention_names); i++)
    if (convention_numbers[i] == LLVMGetFunctionCallConv(function))
      *convention = convention_names[i];
  return OK;
}

NevercStatus calling_convention_set_convention(ir_operand_ref function, const char *convention) {
  size_t chosen = 0;
  while (!g_str_equal(convention_names[chosen], convention))
    if (++chosen == G_N_ELEMENTS(convention_names))
      return unknown_name("convention", convention, convention_names, chosen);
  placer call;
  TRY(begin_call(function, &call));
  if (!g_strv_contains(architecture_of(call.tables)->calls->choices, convention))
    return bad_argument("convention", "one that the target has", "'%s'", convention);
  TRY(begin_change(function));
  unsigned number = convention_numbers[chosen];
  if (number != LLVMCCallConv && number != LLVMFastCallConv && has_assignment(function))
    return refuse(function, "it has assigned argument registers");
  LLVMSetFunctionCallConv(function, number);
  for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
    LLVMSetInstructionCallConv(LLVMGetUser(use), number);
  return OK;
}

NevercStatus calling_convention_get_argument_registers(ir_operand_ref function,
                                                       name_list *registers) {
  placer call = {};
  placement *usual = result_alloc(LLVMCountParams(function) * sizeof *usual);
  TRY(place_parameters(function, &call, usual));
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    unsigned reg = assigned_register(call.tables, function, i);
    if (!reg && takes_one_register(&usual[i]))
      reg = usual[i].registers[0];
    list_add(registers, engine_target_register_name(call.tables, reg));
  }
  return OK;
}

NevercStatus calling_convention_get_assignable_registers(ir_operand_ref function,
                                                         name_list *registers) {
  placer call;
  TRY(begin_call(function, &call));
  const calls_description *calls = architecture_of(call.tables)->calls;
  const char *probe = has_attribute(function, "probe-stack") ? calls->probe_register : NULL;
  for (const char *const *pattern = calls->assignable; *pattern; pattern++)
    for (unsigned reg = 1; reg < engine_target_register_count(call.tables); reg++) {
      const char *name = engine_target_register_name(call.tables, reg);
      if (name_matches(name, NAMES(*pattern)) && g_strcmp0(name, probe) != 0 &&
          register_width_of(call.tables, reg).bank == BANK_GENERAL &&
          exists_for(function, call.tables, reg))
        list_add(registers, name);
    }
  return OK;
}

static void record_assignment(const target_tables *tables, LLVMValueRef function,
                              const unsigned *wanted) {
  LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
  unsigned length = strlen(register_attribute);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    const char *name = engine_target_register_name(tables, wanted[i]);
    LLVMRemoveStringAttributeAtIndex(function, i + 1, register_attribute, length);
    if (wanted[i])
      LLVMAddAttributeAtIndex(
          function, i + 1,
          LLVMCreateStringAttribute(context, register_attribute, length, name, strlen(name)));
  }
  assigned_any = true;
}

NevercStatus calling_convention_assign_argument_registers(ir_operand_ref function,
                                                          string_list registers) {
  placer call;
  TRY(begin_call(function, &call));
  const target_tables *tables = call.tables;
  TRY(begin_change(function));
  unsigned count = LLVMCountParams(function);
  if (registers.count > count)
    return bad_argument("registers", result_printf("at most %u, one for each parameter", count),
                        "%zu", registers.count);
  unsigned *wanted = result_alloc(count * sizeof *wanted);
  for (size_t i = 0; i < registers.count; i++)
    if (*registers.items[i])
      TRY(target_find_register(tables, registers.items[i], &wanted[i]));
  g_autoptr(GArray) moves = g_array_new(false, false, sizeof(argument_move));
  TRY(plan_moves(function, wanted, moves));
  record_assignment(tables, function, wanted);
  return OK;
}

// A link cannot know: an earlier process may have assigned registers in its bitcode.
bool conventions_in_use(void) {
  return current_task && (assigned_any || current_task->kind != TASK_TRANSLATION_UNIT);
}

// Callers would take the usual register of such a parameter for one that the call preserves.
static void forget_returned_parameter(LLVMValueRef function) {
  unsigned kind = LLVMGetEnumAttributeKindForName("returned", strlen("returned"));
  for (unsigned index = 1; index <= LLVMCountParams(function); index++) {
    LLVMRemoveEnumAttributeAtIndex(function, index, kind);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
      LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), index, kind);
  }
}

static void add_moves(GHashTable *table, LLVMValueRef function) {
  const target_tables *tables = target_tables_for(LLVMGetTarget(LLVMGetGlobalParent(function)));
  size_t mark = results_mark();
  unsigned *wanted = result_alloc(LLVMCountParams(function) * sizeof *wanted);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    wanted[i] = assigned_register(tables, function, i);
  g_autoptr(GArray) moves = g_array_new(false, false, sizeof(argument_move));
  if (plan_moves(function, wanted, moves) == OK) {
    forget_returned_parameter(function);
    g_hash_table_insert(table, function, g_steal_pointer(&moves));
  } else {
    report_warning("the argument registers that a plugin assigned are not used: %s",
                   last_error()->Message);
  }
  results_release(mark);
}

GHashTable *conventions_of_module(LLVMModuleRef module) {
  g_autoptr(GHashTable) table =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each))
    if (!LLVMIsDeclaration(each) && has_assignment(each))
      add_moves(table, each);
  return g_hash_table_size(table) ? g_steal_pointer(&table) : NULL;
}
