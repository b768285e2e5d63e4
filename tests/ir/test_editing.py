"""Replacing, erasing, splitting, cloning and demoting."""

from tests.ir.scripts import run_program, run_script

DIAMOND = """
    define i32 @f(i32 %x) {
    entry:
      %a = add i32 %x, 1
      %late = alloca i32
      switch i32 %a, label %join [ i32 1, label %side
                                   i32 2, label %join ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
    side:
      %b = mul i32 %a, 3
      br label %join
    join:
      %r = phi i32 [ %a, %entry ], [ %b, %side ], [ %a, %entry ]
      ret i32 %r
    }
"""  # noqa: E501


def edit(work, script):
    """Runs the lines in a transaction on the diamond, whose values are in `v`."""
    start = """
        f = module.function("f")
        v = named(f)
        def incoming():
            return sorted((value.reference, block.name) for value, block in v["r"].incoming)
        with module.edit() as b:"""
    return run_script(work, DIAMOND, start + script)


def test_replacing_moves_the_position_on_and_spares_the_replacement(work):
    edit(
        work,
        """
            b.position_before(v["b"])
            b.replace(v["b"], b.shl(v["a"], 2))
            assert b.freeze(v["a"]).next == v["side"].terminator
            b.position_after(v["a"])
            first = b.xor(v["a"], 5)
            second = b.xor(first, 5)
            b.replace_uses(v["a"], second, keep=[first])
            assert list(v["a"].users) == [first]
            b.position_at_start(v["entry"])
            b.replace_uses(v["x"], frozen := b.freeze(v["x"]))
            assert list(v["x"].users) == [frozen]
            b.position_before(v["r"])
            assert b.add(v["r"], 0).previous == v["r"]
        """,
    )


def test_edges_keep_their_phis_in_step(work):
    edit(
        work,
        """
            switch = v["entry"].terminator
            b.set_name(b.split_edge(switch, 2), "middle")
            assert incoming() == [("%a", "entry"), ("%a", "middle"), ("%b", "side")]
            b.add_case(switch, 3, v["join"])
            b.add_incoming(v["r"], 9, v["entry"])
            b.remove_incoming(v["r"], v["entry"])
            b.add_incoming(v["r"], 9, v["entry"])
            b.remove_case(switch, 3)
            assert incoming() == [("%a", "middle"), ("%b", "side"), ("9", "entry")]
            b.set_name(copy := b.clone_block(v["side"]), "copy")
            assert (copy.instructions[0].reference, "copy") in incoming()
            b.set_successor(switch, 1, copy)
            b.erase(v["side"])
            b.set_successor(switch, 0, copy)
            assert [name for _, name in incoming()] == ["copy", "middle"]
            b.move_block(copy, v["join"])
            assert [block.name for block in f.blocks] == ["entry", "middle", "join", "copy"]
        """,
    )


def test_splitting_the_entry_leaves_static_allocas_in_it(work):
    edit(
        work,
        """
            b.set_name(tail := b.split(v["a"]), "tail")
            assert [each.opcode for each in v["entry"].instructions] == ["alloca", "br"]
            assert [each.opcode for each in tail.instructions] == ["add", "switch"]
            assert incoming() == [("%a", "tail"), ("%a", "tail"), ("%b", "side")]
        """,
    )


def test_demotion_leaves_nothing_that_crosses_blocks(work):
    edit(
        work,
        """
            with module.edit() as trial:
                slot = trial.demote(v["a"])
                assert [user.opcode for user in v["a"].users] == ["store"] and slot.is_static_alloca
                trial.demote(v["r"])
                assert not f.find("phi")
                trial.rollback()
            with module.edit() as trial:
                trial.demote_all(f, keep_entry=True)
                assert v["b"] in v["a"].users
                trial.rollback()
            b.demote_all(f)
            for each in f.instructions:
                assert each.opcode != "phi"
                assert each.is_static_alloca or all(user.block == each.block for user in each.users)
        """,
    )


def test_replacing_a_function_reaches_into_constants(work):
    source = """
        #include <stdio.h>
        static int old(int x) { return x + 1; }
        struct { int (*call)(int); char *inside; } table[] = {{old, (char *)old + 1}};
        int main(void) {
          printf("%d %d %d\\n", old(10), table[0].call(10), (int)(table[0].inside - (char *)old));
        }
    """
    script = """
        with module.edit() as b:
            new = b.clone_function(module.function("old"), "new")
            b.set_operand(new.find("add")[0], 1, 5)
            b.replace(module.function("old"), new)
        assert module.function("old") is None
    """
    assert run_program(work, source, script, "-g", "-O1") == "15 15 1\n"


def test_debug_records_follow_replacements_and_survive_erasure(work):
    source = "int f(int x) { int y = x * x; int z = y ^ 5; return z + x; }"
    work.write("in.c", source)
    work.neverc("-O1", "-g", "-fno-discard-value-names", "-S", "-emit-llvm", "in.c")
    script = """
        f = module.function("f")
        with f.edit() as b:
            [product], [total] = f.find("mul"), f.find("add")
            b.position_before(product)
            b.set_name(shifted := b.shl(f.arguments[0], 1), "shifted")
            b.replace(product, shifted)
            b.position_before(total)
            b.erase(total, total.next)
            b.ret(0)
    """
    before = work.read("in.ll")
    after = run_script(work, before, script)
    assert "#dbg_value(i32 %shifted" in after
    assert after.count("#dbg_value") == before.count("#dbg_value") == 3


def test_lists_gather_what_every_callback_adds_and_follow_replacements(work):
    plugin = work.plugin(
        """
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.register_each)
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.replace_one)
        """,
        """
        def register_each(self, frame, function):
            if function.name in ("one", "two"):
                with function.edit() as b:
                    b.add_constructor(function)

        def replace_one(self, frame, module):
            with module.edit() as b:
                b.replace(module.function("one"), module.function("other"))
        """,
    )
    source = """
        int puts(const char *);
        __attribute__((constructor)) void own(void) { puts("own"); }
        void one(void) { puts("one"); }
        void two(void) { puts("two"); }
        void other(void) { puts("other"); }
        int main(void) {}
    """
    assert work.compile_and_run(source, plugin) == "own\nother\ntwo\n"
