"""What a binding has to know: alignments, symbols, conventions and the values of macros."""

from tests.ast.probe import Refused, table_test
from tests.support.probes import notes, probe

SOURCE = r"""
typedef int wide __attribute__((aligned(8)));
struct plain { char c; wide w; _Alignas(32) char a; int p __attribute__((packed)); short rest[]; };
#pragma pack(2)
struct limited { char one; long two; };
#pragma pack()
int labelled(void); int labelled(void) __asm__("other"); extern int variable; int ordinary(int x);
__attribute__((preserve_most)) void careful(void);
#define BIT(n) (1u << (n))
#define MASK (~BIT(3))
#define NOWHERE ((char *)-1)
#define PLACE __builtin_offsetof(struct plain, a)
#define CALL ordinary(1)
#define EMPTY
#define OPEN BIT(
#define UNBALANCED (1 + [2
#define TWO 1 2
#define TYPE unsigned int
#define UNKNOWN absent(1)
#define TAG sizeof(struct absent)
#define BLOCK ({ 1; })
#define WRONG (1 .member)
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define HERE TEXT(__LINE__)
#define PRAGMA _Pragma("pack(1)") 1
"""
NONE = [
    "BIT",
    "EMPTY",
    "OPEN",
    "UNBALANCED",
    "TWO",
    "TYPE",
    "UNKNOWN",
    "TAG",
    "BLOCK",
    "WRONG",
    "HERE",
    "PRAGMA",
    "absent",
]

test_facts = table_test(
    SOURCE,
    {
        "[f.alignment for f in decl('plain').fields]": [1, 8, 32, 1, 2],
        "[f.alignment for f in decl('limited').fields]": [1, 2],
        "decl('variable').alignment": Refused("a field of a complete"),
        "[decl(n).symbol_name for n in ('labelled', 'variable')]": ["other", "variable"],
        "[decl(n).symbol_name for n in ('x', 'wide')]": [None, None],
        "decl('ordinary').type.calling_convention": "cdecl",
        "decl('careful').type.calling_convention": "preserve_most",
        "decl('variable').type.calling_convention": Refused("a function type"),
        f"list(map(frame.macro_expression, {NONE}))": [None] * len(NONE),
        "frame.lookup('struct absent')": None,
        "frame.macro_expression('MASK').evaluate()": 2**32 - 9,
        "frame.macro_expression('MASK').parent": None,
        "frame.macro_expression('NOWHERE').type": "char *",
        "frame.macro_expression('PLACE').evaluate()": 32,
        "frame.macro_expression('CALL').callee.name": "ordinary",
    },
)

ASKER = """
ctx.macro("SEVEN", fn=lambda frame: "7")
ctx.observer(phases.PREP_MACRO, fn=lambda frame: note("use", frame.expansion.name), only="TWICE")

@ctx.observer(phases.SEMA_ANALYZE, when=("before", "after"))
def ask(frame):
    if frame.when == "before":
        return note("from the end of" in refusal(frame.macro_expression, "FOUR"))
    found = {macro.name: frame.macro_expression(macro.name) for macro in frame.macros}
    note(found["FOUR"].evaluate(), found["EIGHT"])
"""


def test_asking_for_every_macro_leaves_no_trace(work):
    source = """
        #include <math.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <sys/ioctl.h>
        static inline int unused(void) { return 1; }
        #define CALL unused()
        #define TWICE(x) (2 * (x))
        #define FOUR TWICE(2)
        #define EIGHT (SEVEN + 1)
        #define OVERFLOW (1 << 40)
        int main(void) { return puts("x"); }
    """
    work.write("in.c", source)
    result = work.neverc(probe(work, ASKER), "-Werror", "-g", "-c", "in.c", "-o", "asked.o")
    assert (notes(result), result.stderr) == ([True, (4, None)], "")
    work.neverc("-g", "-c", "in.c", "-o", "plain.o")
    assert work.read_bytes("asked.o") == work.read_bytes("plain.o")
