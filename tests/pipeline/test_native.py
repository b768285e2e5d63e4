"""The pipeline from a C plugin, on several threads."""

PLUGIN = r"""
#include "neverc/ir/builder.h"
#include "neverc/ir/gen.h"
#include "neverc/ir/pass.h"
#include "neverc/plugin.h"

static const NevercCoreAPI *core;
static const NevercIRCoreAPI *ir;
static const NevercIRBuilderAPI *build;
static const NevercIRPassAPI *passes;
static const NevercIRGenAPI *gen;

static NevercStatus add_helper(void *data, NevercFrame frame, NevercIRModule module) {
  const char *text = "int calls; void count(void) { calls++; }";
  return gen->LinkC(module, text, NEVERC_IR_SHARING_SHARED, (NevercStringList){0});
}

static NevercStatus count_calls(void *data, NevercFrame frame, NevercIRFunction function) {
  NevercIRModule module;
  NevercIRFunction count;
  NevercIRBuilder builder;
  NevercIRCall call;
  NEVERC_TRY(passes->GetModule(frame, &module));
  NEVERC_TRY(ir->FindFunction(module, "count", &count));
  NEVERC_TRY(build->EditFunction(function, &builder));
  NEVERC_TRY(build->Call(builder, count, (NevercIROperandList){0}, &call));
  return build->Commit(builder);
}

static NevercStatus wrap_pass(void *data, NevercFrame frame, NevercContinuation proceed) {
  bool succeeded;
  return core->Proceed(proceed, &succeeded);
}

static NevercStatus subscribe(void *data, NevercContext context) {
  NEVERC_TRY(NEVERC_QUERY(core, IR_CORE, &ir));
  NEVERC_TRY(NEVERC_QUERY(core, IR_BUILDER, &build));
  NEVERC_TRY(NEVERC_QUERY(core, IR_PASS, &passes));
  NEVERC_TRY(NEVERC_QUERY(core, IR_GEN, &gen));
  NevercIRModulePassDescriptor first = {sizeof first, NEVERC_PHASE_IR_PASS_PRE_OPT, add_helper};
  NevercIRFunctionPassDescriptor then = {sizeof then, NEVERC_PHASE_IR_PASS_PRE_OPT, count_calls};
  NevercInterceptorDescriptor around = {sizeof around, NEVERC_PHASE_IR_RUN_PASS, wrap_pass};
  NEVERC_TRY(passes->RegisterModulePass(context, &first));
  NEVERC_TRY(passes->RegisterFunctionPass(context, &then));
  return core->RegisterInterceptor(context, &around);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      .StructSize = sizeof plugin, .AbiVersion = NEVERC_ABI_VERSION, .Id = "test.native",
      .Name = "Native", .Version = "1.0.0", .Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE,
      .Register = subscribe};
  core = api;
  return &plugin;
}
"""


def test_a_native_plugin_instruments_units_that_compile_at_once(work):
    parts = [f"part{number}" for number in range(6)]
    for part in parts:
        work.write(f"{part}.c", f"void {part}(void) {{}}")
    calls = " ".join(f"void {part}(void); {part}();" for part in parts)
    work.write("main.c", f"extern int calls; int main(void) {{ {calls} return calls; }}")
    work.neverc(work.c_plugin(PLUGIN), "-O2", "main.c", *(f"{part}.c" for part in parts))
    work.run(work / "a.out", status=7)
