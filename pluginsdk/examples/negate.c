// Rewrites every `x + y` as `x - (0 - y)`.
//
//   cc -shared -fPIC $(pkg-config --cflags neverc) negate.c -o negate.so
//   neverc -fplugin=./negate.so -S -emit-llvm input.c

#include <neverc/ir/builder.h>
#include <neverc/ir/pass.h>
#include <neverc/plugin.h>

static const NevercCoreAPI *core;
static const NevercIRCoreAPI *ir;
static const NevercIRBuilderAPI *build;

// A transaction that is still open when the callback fails is rolled back.
static NevercStatus rewrite(void *data, NevercFrame frame, NevercIRFunction function) {
  NevercIRInstructionList found;
  NevercIRValueList operands;
  NevercIROperand zero, negated, difference;
  NevercIRBuilder b;
  NEVERC_TRY(ir->FindInFunction(function, (NevercStringList){(const char *[]){"add"}, 1}, &found));
  NEVERC_TRY(build->Literal(0, &zero));
  NEVERC_TRY(build->EditFunction(function, &b));
  for (size_t i = 0; i < found.Count; i++) {
    NEVERC_TRY(ir->GetOperands(found.Items[i], &operands));
    NEVERC_TRY(build->PositionBefore(b, found.Items[i]));
    NEVERC_TRY(build->Sub(b, zero, operands.Items[1], &negated));
    NEVERC_TRY(build->Sub(b, operands.Items[0], negated, &difference));
    NEVERC_TRY(build->Replace(b, found.Items[i], difference));
  }
  return build->Commit(b);
}

static NevercStatus register_pass(void *data, NevercContext context) {
  const NevercIRPassAPI *passes;
  NEVERC_TRY(NEVERC_QUERY(core, IR_CORE, &ir));
  NEVERC_TRY(NEVERC_QUERY(core, IR_BUILDER, &build));
  NEVERC_TRY(NEVERC_QUERY(core, IR_PASS, &passes));
  NevercIRFunctionPassDescriptor pass = {
      .StructSize = sizeof pass, .Phase = NEVERC_PHASE_IR_PASS_PRE_OPT, .Callback = rewrite};
  return passes->RegisterFunctionPass(context, &pass);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
  static const NevercPluginDescriptor plugin = {NEVERC_PLUGIN_HEADER, .Id = "org.neverc.negate-c",
                                                .Name = "Negate", .Version = "1.0.0",
                                                .Register = register_pass};
  core = host;
  return &plugin;
}
