"""The properties of declarations, statements, expressions, attributes and types."""

from tests.ast.probe import Refused, ask, table_test

DECLARATIONS = r"""
/** Adds
 *  things. */
static int add(int x, int y);
static inline int add(int x, int y) { register int sum = x + y; return sum; }
extern int shared; int shared; thread_local int per_thread;
constexpr int limit = 1 << 4;
[[noreturn]] void stop(void);
void *memcpy(void *, const void *, unsigned long);
enum color : unsigned char { RED, GREEN = 4 };
typedef struct { int low : 3, high : 5; union { int i; float f; }; } pair;
struct later; struct later { pair p[GREEN]; };
void (*handler)(pair *event, enum color);
static_assert(limit == 16, "sixteen");
__asm__(".globl marker");
void release(int *);
int print(const char *, ...) __attribute__((format(printf, 1, 2), nonnull(1), section(".a b")));
__attribute__((visibility("hidden"), aligned(limit * 2), annotate("tag", 7, "s"))) int marked;
alignas(long) char by_type;
[[deprecated("old")]] void old(void); void old(void) {}
void scoped(int n) { __attribute__((cleanup(release))) int guard = add(n, limit); int vla[n + 1]; }
"""

test_declaration = table_test(
    DECLARATIONS,
    {
        "[unit.kind, unit.name, unit.parent, unit.children[0].name]": [
            "TranslationUnitDecl",
            None,
            None,
            "add",
        ],
        "[isinstance(decl('add'), c) for c in (Node, Decl, Stmt)]": [True, True, False],
        "[decl('add').is_a(*k) for k in (['NamedDecl'], ['Stmt', 'Decl'], ['VarDecl'])]": [1, 1, 0],
        "decl('add').is_a('FunctionDec')": Refused("did you mean 'FunctionDecl'"),
        "[(d.location.line, d.is_definition, d.is_inline) for d in decl('add').redeclarations]": [
            [3, False, False],
            [4, True, True],
        ],
        "decl('add').definition.first_declaration == decl('add')": True,
        "[decl('add').body, decl('add').definition.body.kind]": [None, "CompoundStmt"],
        "decl('add').parameters": ["int x", "int y"],
        "decl('add').definition.comment": "Adds\nthings.",
        "decl('stop').comment": None,
        "decl('shared').definition.text": "int shared",
        "[decl(n).storage_class for n in ('add', 'sum', 'shared', 'x')]": [
            "static",
            "register",
            "extern",
            None,
        ],
        "[decl(n).storage_duration for n in ('sum', 'shared', 'per_thread', 'add')]": [
            "automatic",
            "static",
            "thread",
            None,
        ],
        "[decl(n).linkage for n in ('add', 'shared', 'sum')]": ["internal", "external", None],
        "[decl(n).is_constexpr for n in ('limit', 'shared')]": [True, False],
        "[decl(n).is_noreturn for n in ('stop', 'add')]": [True, False],
        "[decl(n).is_builtin for n in ('memcpy', 'add')]": [True, False],
        "[decl(n).is_referenced for n in ('limit', 'shared')]": [True, False],
        "[decl('limit').initializer, decl('shared').initializer]": ["1 << 4", None],
        "[(e.name, e.value) for e in decl('color').enumerators]": [["RED", 0], ["GREEN", 4]],
        "[decl('color').tag, decl('color').underlying_type]": ["enum", "unsigned char"],
        "[(r := decl('pair').underlying_type.declaration).name, r.typedef_name]": [None, "pair"],
        "[(f.name, f.is_bit_field, f.is_anonymous, f.is_implicit)"
        " for f in one('RecordDecl').fields]": [
            ["low", True, False, False],
            ["high", True, False, False],
            [None, False, True, True],
        ],
        "[decl('later').is_definition, decl('later').fields[0].name]": [False, "p"],
        "[decl('p').type, decl('p').written_types, decl('p').children]": [
            "pair[4]",
            ["pair[4]"],
            ["GREEN"],
        ],
        "decl('vla').type_children": ["n + 1"],
        "kinds(decl('handler').children)": ["ParmVarDecl", "ParmVarDecl"],
        "[(d.name, at) for d, at in decl('event').type_references]": [["pair", "in.c:12:17"]],
        "[(s := one('StaticAssertDecl')).condition, s.value]": ["limit == 16", "sixteen"],
        "one('FileScopeAsmDecl').value": ".globl marker",
        "decl('add').left": Refused("this FunctionDecl has no 'left'"),
        "[decl('add').callee, decl('add').arguments, decl('add').is_lvalue]": [None, [], False],
        "[(a.kind, a.name, a.values) for a in decl('print').attributes]": [
            ["FormatAttr", "format", ["printf", 1, 2]],
            ["NonNullAttr", "nonnull", [1]],
            ["SectionAttr", "section", [".a b"]],
        ],
        "[a.values for a in decl('marked').attributes]": [["hidden"], [32], ["tag", 7, "s"]],
        "[(a := decl('marked').attribute('aligned')).text, a.children, isinstance(a, Attr)]": [
            "aligned(limit * 2)",
            ["limit * 2"],
            True,
        ],
        "decl('marked').attribute('weak')": None,
        "decl('by_type').attributes[0].values": ["long"],
        "[(d.attributes[0].values[0], d.attributes[0].is_implicit)"
        " for d in decl('old').redeclarations]": [
            ["old", False],
            ["old", True],
        ],
        "decl('guard').attribute('cleanup').values[0] == decl('release')": True,
    },
    "-std=gnu23",
)

STATEMENTS = """
int f(int n) {
  for (int i = 0; i < n; i++) continue;
  for (;;) break;
  while (n > 9) n--;
  do n++; while (n < 2);
  if (n) n = 1; else n = 2;
  switch (n) { case 1 ... 3: n = 5; [[fallthrough]]; case 7: default: goto done; }
  __asm__ volatile("mov %1, %0" : "=r"(n) : "r"(n + 1) : "memory", "cc");
  goto *&&done;
done:
  return n;
}
"""

test_statement = table_test(
    STATEMENTS,
    {
        "[(s := one('ForStmt')).init, s.condition, s.increment, s.body]": [
            "int i = 0;",
            "i < n",
            "i++",
            "continue;",
        ],
        "[(s := one('BreakStmt').parent).init, s.condition, s.increment]": [None, None, None],
        "[(s := one('WhileStmt')).condition, s.body]": ["n > 9", "n--"],
        "[(s := one('DoStmt')).condition, s.body]": ["n < 2", "n++"],
        "[(s := one('IfStmt')).condition, s.then_branch, s.else_branch]": ["n", "n = 1", "n = 2"],
        "[(c.kind, c.operand, c.upper_bound) for c in one('SwitchStmt').cases]": [
            ["CaseStmt", "1", "3"],
            ["CaseStmt", "7", None],
            ["DefaultStmt", None, None],
        ],
        "one('AttributedStmt').attributes[0].name": "fallthrough",
        "one('GotoStmt').declaration.definition == one('LabelStmt')": True,
        "[one('LabelStmt').name, one('LabelStmt').body.operand]": ["done", "n"],
        "one('IndirectGotoStmt').operand.stripped.name": "done",
        "[(s := one('GCCAsmStmt')).value, s.is_volatile, s.outputs, s.inputs, s.clobbers]": [
            "mov %1, %0",
            True,
            [["=r", "n"]],
            [["r", "n + 1"]],
            ["memory", "cc"],
        ],
        "one('IfStmt').type": Refused("this IfStmt has no 'type'"),
    },
    "-std=gnu23",
)

EXPRESSIONS = r"""
#include <stddef.h>
struct point { int x, y; int z[3]; };
union either { int i; float f; };
int g(int, long), (*pointer)(void);
void all(struct point *p, short s, __builtin_va_list list) {
  18446744073709551615u, 170141183460469231731687303715884105728uwb, 'a', '\xff', U'世', 1.5f, true;
  "a\0b", L"wide 世", u"sixteen", nullptr, __func__;
  s += 2.0, s++, -s, sizeof(struct point), alignof(int), sizeof s;
  g((s), (char)3), pointer(), 1[p->z], (*p).y;
  s ?: 4, s ? 5 : 6, __builtin_choose_expr(0, 7, 8), _Generic(s, short: 9, default: 10);
  struct point a = {.z[1] = 11, .x = 12};
  int range[9] = {[1 ... 2] = 13};
  union either u = {.f = 1};
  (struct point){14}, offsetof(struct point, z[2]), __builtin_va_arg(list, long), ({ 15; });
  __builtin_types_compatible_p(int, long), __atomic_load_n(&s, 0), (void *)0;
  int data[] = {
#embed "data.bin"
  };
}
"""

test_expression = table_test(
    EXPRESSIONS,
    {
        "[n.value for n in decl('all').walk('IntegerLiteral')[:2]]": [2**64 - 1, 2**127],
        "[(n.value, n.prefix) for n in unit.walk('CharacterLiteral')]": [
            [97, None],
            [-1, None],
            [0x4E16, "U"],
        ],
        "[one('FloatingLiteral').value, one('CXXBoolLiteralExpr').value]": [1.5, True],
        "[(n.value, n.prefix) for n in unit.walk('StringLiteral')[:3]]": [
            ["a\0b", None],
            ["wide 世", "L"],
            ["sixteen", "u"],
        ],
        "one('StringLiteral').data": b"a\0b",
        "one('IntegerLiteral').data": Refused("has no 'data'"),
        "[one('EmbedExpr').data, one('EmbedExpr').name]": [b"bytes", "data.bin"],
        "[one('PredefinedExpr').name, one('PredefinedExpr').value]": ["__func__", "all"],
        "[one('Expr', t).is_null for t in ('nullptr', '(void *)0', '4')]": [True, True, False],
        "[(n := one('CompoundAssignOperator')).operator, n.left, n.right, n.computation_type]": [
            "+=",
            "s",
            "2.0",
            "double",
        ],
        "[one(k).is_assignment for k in ('CompoundAssignOperator', 'BinaryOperator')]": [1, 0],
        "[(n.operator, n.is_postfix, n.has_side_effects)"
        " for n in unit.walk('UnaryOperator')[:2]]": [
            ["++", True, True],
            ["-", False, False],
        ],
        "[(n.operator, n.written_types, n.operand)"
        " for n in decl('all').walk('UnaryExprOrTypeTraitExpr')]": [
            ["sizeof", ["struct point"], None],
            ["alignof", ["int"], None],
            ["sizeof", [], "s"],
        ],
        "[(c := one('CallExpr')).callee.name, c.base, c.arguments]": [
            "g",
            "g",
            ["(s)", "(char)3"],
        ],
        "[(a.cast_kind, a.is_implicit, a.stripped, a.uncast) for a in one('CallExpr').arguments]": [
            ["IntegralCast", True, "s", "s"],
            ["IntegralCast", True, "(char)3", "3"],
        ],
        "[isinstance(one('CallExpr'), c) for c in (Expr, Stmt, Decl)]": [True, True, False],
        "[(c := one('CallExpr', 'pointer()')).callee, c.base.stripped.name]": [None, "pointer"],
        "[(n := one('ArraySubscriptExpr')).base, n.index, n.is_lvalue]": ["p->z", "1", True],
        "[(n.base, n.operator, n.name, n.declaration) for n in unit.walk('MemberExpr')]": [
            ["p", "->", "z", "int z[3]"],
            ["(*p)", ".", "y", "int x, y"],
        ],
        "[(n.condition, n.then_branch, n.else_branch)"
        " for n in unit.walk('AbstractConditionalOperator')]": [
            ["s", "s", "4"],
            ["s", "5", "6"],
        ],
        "one('BinaryConditionalOperator').children": ["s", "4"],
        "[one('ChooseExpr').selected, one('GenericSelectionExpr').selected]": ["8", "9"],
        "one('GenericSelectionExpr').associations": [["short", "9"], [None, "10"]],
        "decl('a').initializer.children": [".z[1] = 11", ".x = 12"],
        "kinds(decl('a').initializer.initializers)": [
            "IntegerLiteral",
            "ImplicitValueInitExpr",
            "InitListExpr",
        ],
        "[(d.field, d.first, d.location) for d in one('DesignatedInitExpr').designators]": [
            ["int z[3]", None, "in.c:11:22"],
            [None, "1", "in.c:11:23"],
        ],
        "[(n := decl('range').initializer.children[0]).designators[0].last, n.initializer]": [
            "2",
            "13",
        ],
        "decl('u').initializer.initialized_field.name": "f",
        "one('CompoundLiteralExpr').initializer": "{14}",
        "[d.field or d.first for d in one('OffsetOfExpr').designators]": ["int z[3]", "2"],
        "[one('VAArgExpr').written_types, one('VAArgExpr').operand]": [["long"], "list"],
        "one('StmtExpr').body.children": ["15"],
        "[(n := one('TypeTraitExpr')).name, n.written_types]": [
            "__builtin_types_compatible_p",
            ["int", "long"],
        ],
        "[one('AtomicExpr').name, one('AtomicExpr').arguments]": ["__atomic_load_n", ["&s", "0"]],
    },
    "-std=gnu23",
    "--target=x86_64-linux-gnu",
    files={"data.bin": b"bytes"},
)

TYPES = """
typedef unsigned long word; typedef word count;
const volatile count c; char *restrict *text; int grid[2][3]; extern int open[];
int (*function)(const char *, ...); struct node { int x; } node; enum e { E } e;
_Atomic(short) atomic; _Complex float complex; int vector __attribute__((vector_size(16)));
signed _BitInt(7) narrow; typeof(grid[0]) row; int *_Nonnull never_null;
void f(int n, int (*vla)[n]);
"""

test_type = table_test(
    TYPES,
    {
        "[(t := decl('c').type).kind, t, t.desugared, t.canonical, t.unqualified]": [
            "TypedefType",
            "const volatile count",
            "const volatile word",
            "const volatile unsigned long",
            "count",
        ],
        "[decl('c').type.qualifiers, decl('text').type.pointee.qualifiers]": [
            ["const", "volatile"],
            ["restrict"],
        ],
        "[decl(n).type.declaration for n in ('c', 'node', 'text')]": [
            "typedef word count",
            "struct node { int x; }",
            None,
        ],
        "decl('word').type.canonical == decl('count').type.canonical != decl('count').type": True,
        "[(t := decl('grid').type).length, t.element, t.declarator('name')]": [
            2,
            "int[3]",
            "int name[2][3]",
        ],
        "decl('open').type.length": Refused("the type 'int[]' has no 'length'"),
        "decl('grid').type.pointee": Refused("has no 'pointee'"),
        "[(t := decl('function').type.pointee).return_type, t.parameters, t.is_variadic]": [
            "int",
            ["const char *"],
            True,
        ],
        "[decl(n).type.element for n in ('atomic', 'complex', 'vector', 'row')]": [
            "short",
            "float",
            "int",
            "int",
        ],
        "[decl(n).type.kind for n in ('atomic', 'narrow', 'row', 'vector')]": [
            "AtomicType",
            "BitIntType",
            "TypeOfExprType",
            "VectorType",
        ],
        "decl('row').children": ["(grid[0])"],
        "kinds(decl('never_null').type.attributes)": ["TypeNonNullAttr"],
        "[[p[3:] for p in dir(CType) if p[:3] == 'is_' and getattr(t, p) is True] for t in ("
        "decl('c').type, decl('narrow').type, decl('complex').type.element, decl('text').type, "
        "decl('grid').type, decl('f').type.return_type, unit.walk('VarDecl')[6].type, "
        "unit.walk('VarDecl')[7].type, decl('function').type.pointee, decl('vla').type)]": [
            ["integer"],
            ["integer", "signed"],
            ["floating"],
            ["pointer"],
            ["array"],
            ["void"],
            ["record"],
            ["enum", "integer"],
            ["function", "variadic"],
            ["pointer", "variably_modified"],
        ],
        "[decl(n).type.has_size for n in ('grid', 'open', 'f')]": [True, False, False],
    },
    "-std=gnu23",
)

READ_EVERYTHING = """
[[attempt(lambda: getattr(item, name)) for name in dir(item) if name[0] != '_']
 for node in nodes for item in (node, attempt(lambda: node.type), node.location, node.range)
 if attempt(node.evaluate) or True] and len(nodes)
"""


def test_every_property_can_be_read_in_a_unit_with_errors(work):
    source = """
        struct broken { struct absent member; int width : unknown; } value = {.nope = 1, 2};
        int f(missing_t a, int b[nothing]) { auto x = gone(a) + 1; return value.member + (b, ); }
        enum late; typedef int (*odd)(wrong);
        int g(void) { switch (f) { case nope: goto nowhere; } }
    """
    question = READ_EVERYTHING.strip().replace("\n", "")
    invalid = "[decl('value').is_invalid or decl('member').is_invalid, decl('g').is_invalid]"
    answers = ask(work, source, [question, invalid], "-std=gnu23", status=1)
    assert answers[question] > 20
    assert answers[invalid] == [True, False]
