// Warns about each call to strtok.
//
//   neverc -fplugin=build/plugin.so -c input.c

#include <neverc/ast/ast.h>
#include <neverc/plugin.h>
#include <string.h>

static const NevercCoreAPI *core;
static const NevercASTAPI *ast;

static NevercStatus check(void *data, NevercFrame frame, NevercASTNode call) {
  NevercASTNode callee;
  const char *name;
  NEVERC_TRY(ast->GetCallee(call, &callee));
  if (NEVERC_IS_NULL(callee))
    return NEVERC_STATUS_OK;
  NEVERC_TRY(ast->GetName(callee, &name));
  if (!name || strcmp(name, "strtok") != 0)
    return NEVERC_STATUS_OK;
  return core->EmitWarning(frame, "use strtok_r, not strtok", 1, NEVERC_ANY(call));
}

static NevercStatus register_check(void *data, NevercContext context) {
  NEVERC_TRY(NEVERC_QUERY(core, AST, &ast));
  const char *kind = "CallExpr";
  NevercASTVisitorDescriptor visitor = {
      .StructSize = sizeof visitor, .Kinds = {&kind, 1}, .Callback = check};
  return ast->RegisterVisitor(context, &visitor);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
  static const NevercPluginDescriptor plugin = {NEVERC_PLUGIN_HEADER,
                                                .Id = "com.example.my-plugin",
                                                .Name = "my-plugin",
                                                .Version = "0.1.0",
                                                .Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE,
                                                .Register = register_check};
  core = host;
  return &plugin;
}
