"""A thread-safe plugin in C reads and edits several units at once."""

PLUGIN = r"""
#include <neverc/ast/analysis.h>
#include <neverc/plugin.h>
#include <neverc/sema/sema.h>
#include <neverc/source/location.h>
#include <stdio.h>

static const NevercCoreAPI *core;
static const NevercASTAPI *ast;
static const NevercASTAnalysisAPI *analysis;
static const NevercSemaAPI *sema;
static const NevercSourceLocationAPI *source;

static NevercStatus negate(void *data, NevercFrame frame, NevercASTNode literal) {
  NevercASTBuilder builder;
  NevercASTNode negated;
  NevercVariant operand = {.Kind = NEVERC_VARIANT_HANDLE, .Handle = NEVERC_ANY(literal)};
  NEVERC_TRY(sema->BeginEdit(literal, &builder));
  NEVERC_TRY(sema->BuildExpression(builder, "-$0", (NevercVariantList){&operand, 1}, &negated));
  NEVERC_TRY(sema->Replace(builder, literal, negated));
  return sema->Commit(builder);
}

static NevercStatus report(void *data, NevercFrame frame, NevercASTMatch match) {
  NevercASTNode value;
  NevercText code;
  NevercSourceLocation location;
  const char *file;
  NEVERC_TRY(analysis->GetBoundNode(match, "value", &value));
  NEVERC_TRY(ast->GetCode(value, &code));
  NEVERC_TRY(ast->GetLocation(value, &location));
  NEVERC_TRY(source->GetFile(location, &file));
  printf("%s:%.*s\n", file, (int)code.Size, code.Data);
  return NEVERC_STATUS_OK;
}

static NevercStatus register_hooks(void *data, NevercContext context) {
  NEVERC_TRY(NEVERC_QUERY(core, AST, &ast));
  NEVERC_TRY(NEVERC_QUERY(core, AST_ANALYSIS, &analysis));
  NEVERC_TRY(NEVERC_QUERY(core, SEMA, &sema));
  NEVERC_TRY(NEVERC_QUERY(core, SOURCE_LOCATION, &source));
  const char *kind = "IntegerLiteral";
  NevercASTEditorDescriptor editor = {sizeof editor, {&kind, 1}, negate};
  NevercASTMatcherDescriptor matcher = {
      sizeof matcher, "returnStmt(hasReturnValue(unaryOperator().bind(\"value\")))", report};
  NEVERC_TRY(sema->RegisterEditor(context, &editor));
  return analysis->RegisterMatcher(context, &matcher);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "test.negate", .Name = "negate", .Version = "1.0.0",
      .Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE, .Register = register_hooks};
  core = api;
  return &plugin;
}
"""


def test_a_native_plugin_edits_and_matches(work):
    names = [f"f{number}" for number in range(1, 5)]
    for name in names:
        work.write(f"{name}.c", f"int {name}(void) {{ return {name[1]}; }}")
    declarations = "".join(f"int {name}(void);" for name in names)
    main = '#include <stdio.h>\nint main(void) { printf("%d", f1() + f2() + f3() + f4()); }'
    work.write("main.c", f"{declarations}\n{main}")
    result = work.neverc(work.c_plugin(PLUGIN), "main.c", *(f"{name}.c" for name in names))
    assert sorted(result.stdout.split()) == [f"{name}.c:-({name[1]})" for name in names]
    assert work.execute() == "-10"


# It runs the body of each function twice, and starts each variable of a tagged type at 5.
TWICE = r"""
#include <neverc/ast/parser.h>
#include <neverc/plugin.h>
#include <neverc/sema/sema.h>
#include <string.h>

static const NevercCoreAPI *core;
static const NevercASTAPI *ast;
static const NevercParserAPI *parser;
static const NevercSemaAPI *sema;

static NevercStatus start(void *data, NevercFrame frame, NevercASTNode variable) {
  NevercCType type;
  NevercStringList tags;
  NevercASTBuilder builder;
  NEVERC_TRY(ast->GetType(variable, &type));
  NEVERC_TRY(ast->GetTypeAnnotations(type, &tags));
  if (tags.Count == 0 || strcmp(tags.Items[0], "five") != 0)
    return NEVERC_STATUS_OK;
  NEVERC_TRY(sema->BeginEdit(variable, &builder));
  NEVERC_TRY(sema->SetInitializer(builder, variable, "5", (NevercVariantList){0}));
  return sema->Commit(builder);
}

static NevercStatus repeat(void *data, NevercFrame frame, NevercASTNode block) {
  NevercASTNode clone;
  NevercASTBuilder builder;
  NEVERC_TRY(sema->BeginEdit(block, &builder));
  NEVERC_TRY(sema->Clone(builder, block, &clone));
  NEVERC_TRY(sema->InsertAfter(builder, block, clone));
  return sema->Commit(builder);
}

static NevercStatus register_hooks(void *data, NevercContext context) {
  NEVERC_TRY(NEVERC_QUERY(core, AST, &ast));
  NEVERC_TRY(NEVERC_QUERY(core, PARSER, &parser));
  NEVERC_TRY(NEVERC_QUERY(core, SEMA, &sema));
  const char *kinds[] = {"VarDecl", "CompoundStmt"};
  NevercASTEditorDescriptor variables = {sizeof variables, {kinds, 1}, start};
  NevercASTEditorDescriptor blocks = {sizeof blocks, {kinds + 1, 1}, repeat};
  NevercAttributeDescriptor five = {sizeof five, "five", .OnTypes = true};
  NEVERC_TRY(sema->RegisterEditor(context, &variables));
  NEVERC_TRY(sema->RegisterEditor(context, &blocks));
  return parser->RegisterAttribute(context, &five);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "test.twice", .Name = "twice", .Version = "1.0.0",
      .Register = register_hooks};
  core = api;
  return &plugin;
}
"""


def test_a_native_plugin_clones_and_initializes(work):
    source = """
        #include <stdio.h>
        typedef int [[five]] counter;
        counter calls;
        int main(void) { counter local; printf("%d%d ", local++, calls++); }
    """
    assert work.compile_and_run(source, work.c_plugin(TWICE)) == "55 56 "
