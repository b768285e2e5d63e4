#include "domains/ir/pipelines.h"

#include "domains/ir/firing.h"
#include "domains/ir/pass_names.h"
#include "domains/ir/values.h"

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// Stands in for `optnone` while passes run, and follows a function through them.
static const char WAS_OPTNONE[] = "neverc-was-optnone";

uint64_t ir_module_flag(LLVMModuleRef module, const char *name) {
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, name, strlen(name));
  if (!flag)
    return 0;
  LLVMValueRef number;
  LLVMGetMDNodeOperands(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), &number);
  return LLVMConstIntGetZExtValue(number);
}

// The processor and its features are attributes of each function.
static NevercStatus create_machine(LLVMModuleRef module, LLVMTargetMachineRef *machine) {
  const char *triple = LLVMGetTarget(module);
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(triple, &target, NULL))
    return fail(NEVERC_STATUS_FAILED, "there is no back end for the target '%s'", triple);
  LLVMRelocMode mode = ir_module_flag(module, "PIC Level") ? LLVMRelocPIC : LLVMRelocStatic;
  *machine = LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, mode,
                                     LLVMCodeModelDefault);
  return OK;
}

NevercStatus ir_run_pipeline(LLVMModuleRef module, LLVMValueRef function, const char *pipeline) {
  LLVMTargetMachineRef machine = NULL;
  TRY(create_machine(module, &machine));
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetSLPVectorization(options, true);
  LLVMErrorRef error = function ? LLVMRunPassesOnFunction(function, pipeline, machine, options)
                                : LLVMRunPasses(module, pipeline, machine, options);
  LLVMDisposePassBuilderOptions(options);
  LLVMDisposeTargetMachine(machine);
  if (!error)
    return OK;
  char *message = LLVMGetErrorMessage(error);
  NevercStatus status = fail(NEVERC_STATUS_INVALID_ARGUMENT, "bad pipeline: %s", message);
  LLVMDisposeErrorMessage(message);
  return status;
}

static void lift_optnone(LLVMValueRef function, bool lifted) {
  const LLVMAttributeIndex index = LLVMAttributeFunctionIndex;
  const unsigned length = strlen(WAS_OPTNONE);
  unsigned optnone = LLVMGetEnumAttributeKindForName("optnone", strlen("optnone"));
  LLVMContextRef context = LLVMGetValueContext(function);
  if (lifted && LLVMGetEnumAttributeAtIndex(function, index, optnone)) {
    LLVMRemoveEnumAttributeAtIndex(function, index, optnone);
    LLVMAddTargetDependentFunctionAttr(function, WAS_OPTNONE, "");
  } else if (!lifted && LLVMGetStringAttributeAtIndex(function, index, WAS_OPTNONE, length)) {
    LLVMRemoveStringAttributeAtIndex(function, index, WAS_OPTNONE, length);
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(context, optnone, 0));
  }
}

static void lift_all_optnone(LLVMModuleRef module, bool lifted) {
  ir_each_function (function, module)
    lift_optnone(function, lifted);
}

NevercStatus ir_optimization_run_module_passes(ir_module_ref module, const char *pipeline,
                                               bool include_optnone) {
  g_autoptr(GString) safe = g_string_new("");
  TRY(ir_check_pipeline(pipeline, safe));
  TRY(ir_begin_rewrite(module, NULL));
  lift_all_optnone(module, include_optnone);
  NevercStatus status = ir_run_pipeline(module, NULL, safe->str);
  lift_all_optnone(module, false);
  return status;
}

NevercStatus ir_optimization_run_function_passes(ir_operand_ref function, const char *pipeline,
                                                 ir_operand_ref *renewed) {
  if (LLVMIsDeclaration(function))
    return bad_argument("function", "a definition", "a declaration");
  g_autoptr(GString) safe = g_string_new("");
  TRY(ir_check_pipeline(pipeline, safe));
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  TRY(ir_begin_rewrite(module, function));
  lift_optnone(function, true);
  NevercStatus status = ir_run_pipeline(module, function, safe->str);
  lift_optnone(function, false);
  *renewed = function;
  return status;
}
