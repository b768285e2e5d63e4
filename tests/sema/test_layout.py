"""Record layouts that a plugin provides."""

import pytest

PROGRAM = r"""
#include <stddef.h>
#include <stdio.h>
struct s { char c; long n; short low : 4, high : 4; double d; };
struct outer { char c; struct s inner; };
static struct s fixed = {.c = 1, .n = 2, .low = 3, .high = 4, .d = 5};
__attribute__((noinline)) struct s bump(struct s v) { v.n += 10; v.high++; return v; }
int main(int count, char **) {
  struct s made = bump((struct s){.d = count, .c = 7, .low = 6}), copy = bump(fixed);
  printf("%zu %zu %zu %zu %zu|", sizeof made, _Alignof(struct s), offsetof(struct s, c),
         offsetof(struct s, n), offsetof(struct outer, inner));
  printf("%d %ld %d %d %g|", made.c, made.n, made.low, made.high, made.d);
  printf("%d %ld %d %d %g", copy.c, copy.n, copy.low, copy.high, copy.d);
}
"""
VALUES = "|7 10 6 1 1|1 12 3 5 5"
REORDERED = "[128, 64, 136, 140, 0], 24, 8"


def provider(work, action):
    return work.plugin(
        """
        ctx.provider(phases.SEMA_RECORD_LAYOUT, only="s", fn=self.lay_out)
        ctx.observer(phases.SEMA_RECORD_LAYOUT, when="after", only="s", fn=self.show)
        """,
        f"""
        def lay_out(self, frame):
            {action}

        def show(self, frame):
            print(frame.node.type.size)
        """,
    )


@pytest.mark.parametrize(
    ("layout", "level", "figures"),
    [
        ("[0, 8, 72, 76, 80], 18, 1", "-O0", "18 1 0 1 1"),
        ("[64, 512, 640, 648, 768], 128, 64", "-O2", "128 64 8 64 64"),
        (REORDERED, "-O1", "24 8 16 8 8"),
    ],
    ids=["packed", "spread", "reordered"],
)
def test_programs_work_with_a_provided_layout(work, target, layout, level, figures):
    work.write("in.c", PROGRAM)
    plugin = provider(work, f"frame.set_layout({layout})")
    result = work.neverc(plugin, target, level, "-g", "-std=gnu23", "in.c")
    assert work.execute() == figures + VALUES
    assert result.stdout.split() == figures.split()[:1]


def test_reordered_fields_take_no_positional_initialiser(work):
    work.write("in.c", PROGRAM + "struct s wrong = {1, 2};")
    errors = work.neverc_error(provider(work, f"frame.set_layout({REORDERED})"), "-c", "in.c")
    assert "can only be initialized with a designated initializer" in errors


def test_the_records_of_a_precompiled_header_get_their_layout(work):
    work.write("head.h", "struct t { int x; }; struct s { struct t a, b; } both = {{1}, {2}};")
    work.neverc("-x", "c-header", "head.h", "-o", "head.pch")
    plugin = work.plugin(
        "ctx.provider(phases.SEMA_RECORD_LAYOUT, fn=self.double)",
        """
        def double(self, frame):
            fields = frame.node.fields
            step = 2 * fields[0].bit_width
            frame.set_layout(range(0, step * len(fields), step), step * len(fields) // 8, 4)
        """,
    )
    source = """
        int printf(const char *, ...);
        int main(void) { printf("%zu %d", sizeof both, ((int *)&both)[4]); }
    """
    assert work.compile_and_run(source, plugin, "-include-pch", "head.pch") == "32 2"
    swapped = provider(work, "frame.set_layout([32, 0], 8, 4)")
    errors = work.neverc_error(swapped, "-include-pch", "head.pch", "main.c")
    assert "the order of these fields can no longer change" in errors


def test_bad_layouts_are_refused(work):
    refusals = {
        "frame.set_layout([0], 8, 8)": "one offset for each of 4 fields",
        "frame.set_layout([0, 32, 36, 64], 8, 3)": "a power of two",
        "frame.set_layout([0, 32, 36, 64], 9, 4)": "a multiple of the alignment",
        "frame.set_layout([0, 32, 36, 2**64 - 1], 8, 4)": "'tail' at bit 18446744073709551615",
        "frame.set_layout([0, 24, 36, 64], 8, 4)": "'a' at bit 24 overlaps",
        "frame.set_layout([0, 32, 37, 64], 8, 4)": "'b' at bit 37 neither starts a byte",
        "frame.set_layout([32, 64, 68, 0], 12, 4)": "'tail' at bit 0 is a flexible array",
        "frame.node.type.size": "still being decided",
        "frame.node.fields[0].bit_offset": "still being decided",
        "[frame.set_layout([0, 32, 36, 64], 8, 4) for _ in 'ab']": "has already been set",
    }
    work.write("in.c", "struct s { int x; char a : 4, b : 4; int tail[]; };")
    action = f"""for attempt in {list(refusals)}:
                try:
                    eval(attempt, {{"frame": frame}})
                except RuntimeError as error:
                    print(error)"""
    *errors, size = work.neverc(provider(work, action), "-c", "in.c").stdout.splitlines()
    for error, expected in zip(errors, refusals.values(), strict=True):
        assert expected in error
    assert size == "8"


def test_the_members_of_a_union_stay_at_its_start(work):
    work.write("in.c", "union s { int a; char b; };")
    errors = work.neverc_error(provider(work, "frame.set_layout([0, 8], 4, 4)"), "-c", "in.c")
    assert "is not at the start of its union" in errors


TYPES = """
    typedef int wide __attribute__((aligned(8)));
    typedef int loose __attribute__((aligned(1)));
    typedef float pair __attribute__((vector_size(8)));
    struct counted { char c; _Atomic int count; };
    struct plain { int x; };
"""
# A field that follows `char c`, and its alignment.
STRICT_FIELDS = {
    "_Alignas(4) char field": 4,
    "_Alignas(16) float field[4]": 16,
    "int field : 3 __attribute__((aligned(4)))": 4,
    "wide field": 8,
    "_Atomic int field": 4,
    "_Atomic short field[2][2]": 2,
    "pair field": 8,
    "pair field[]": 8,
    "__int128 field": 16,
    "struct counted field[2]": 4,
    "union { struct counted inner; }": 4,
    "struct __attribute__((aligned(4))) { char c; } field": 4,
}


def outcomes(work, records, *flags):
    """Tries each (source of `struct NAME`, offset of its second field, alignment) in one run."""
    sources = [source.replace("NAME", f"s{i}") for i, (source, *_) in enumerate(records)]
    work.write("in.c", TYPES + "\n".join(sources))
    plugin = work.plugin(
        f"ctx.provider(phases.SEMA_RECORD_LAYOUT, only={[f's{i}' for i in range(len(records))]},"
        " fn=self.lay_out)",
        f"""
        def lay_out(self, frame):
            offset, alignment = {[record[1:] for record in records]}[int(frame.node.name[1:])]
            try:
                frame.set_layout([0, 8 * offset], 64, alignment)
                print("accepted")
            except RuntimeError as error:
                print(error)
        """,
    )
    return work.neverc(plugin, *flags, "-fsyntax-only", "in.c").stdout.splitlines()


def test_a_layout_keeps_the_alignment_that_code_relies_on(work, target):
    records, expected = [], []
    for field, alignment in STRICT_FIELDS.items():
        source = f"struct NAME {{ char c; {field}; }};"
        half = alignment // 2
        records += [(source, alignment, alignment), (source, half, half), (source, alignment, half)]
        expected += ["accepted", f"must be aligned to {alignment} ", f"to {alignment} bytes, not"]
    for outcome, words in zip(outcomes(work, records, target), expected, strict=True):
        assert words in outcome


def test_what_a_layout_may_pack(work):
    cases = {
        ("struct NAME { char c; long field; };", 2, 2): "accepted",
        ("struct NAME { char c; long field; };", 2, 8): "must be aligned to 8 bytes",
        ("struct NAME { char c; struct plain field[2]; };", 1, 1): "accepted",
        ("struct NAME { char c; double field[]; };", 4, 8): "must be aligned to 8 bytes",
        ("struct NAME { char c; loose field; };", 1, 4): "accepted",
        ("struct NAME { char c; pair field __attribute__((packed)); };", 1, 4): "accepted",
        ("struct __attribute__((packed)) NAME { char c; pair field; };", 1, 1): "accepted",
        ("struct __attribute__((aligned(32))) NAME { char c, field; };", 1, 16): "at least the 32",
        ("union NAME { char c; pair field; };", 0, 4): "aligned to 8 bytes, not 4",
        ("#pragma pack(2)\nstruct NAME { char c; pair field; };", 2, 2): "accepted",
    }
    for outcome, words in zip(outcomes(work, list(cases)), cases.values(), strict=True):
        assert words in outcome
