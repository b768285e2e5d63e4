"""The table IR_ANALYSIS. The assertions run inside the plugin."""

from textwrap import dedent, indent

MODULE = """
    declare void @outside()
    declare void @llvm.assume(i1)

    define i32 @nest(i32 %n, i1 %c) {
    entry:
      br label %outer
    outer:
      %i = phi i32 [0, %entry], [%i.next, %latch]
      br label %inner
    inner:
      %j = phi i8 [0, %outer], [%j.next, %inner]
      %j.next = add nuw i8 %j, 1
      %limit = trunc i32 %n to i8
      %again = icmp ult i8 %j.next, %limit
      br i1 %again, label %inner, label %latch
    latch:
      %i.next = add i32 %i, 1
      %more = icmp ult i32 %i.next, 10
      br i1 %more, label %outer, label %done
    done:
      br i1 %c, label %left, label %end
    left:
      br label %end
    end:
      ret i32 %n
    dead:
      br label %end
    }

    define i64 @memory(ptr %p, ptr %q, i64 %x, i128 %wide) {
      %a = alloca [2 x i32], align 8
      %second = getelementptr i32, ptr %a, i64 1
      %loaded = load i32, ptr %p
      store i32 1, ptr %a
      %masked = and i64 %x, 240
      %odd = or i64 %masked, 1
      %high = shl i128 %wide, 100
      ret i64 %odd
    }

    define void @top() {
      call void @even()
      call void @self()
      call void @even()
      ret void
    }
    define void @even() {
      call void @odd()
      ret void
    }
    define void @odd() {
      call void @even()
      call void @llvm.assume(i1 true)
      call void @outside()
      ret void
    }
    define internal void @self() {
      call void @self()
      ret void
    }
    define internal void @unused() {
      call void @top()
      ret void
    }
"""

HEADER = """
    from types import SimpleNamespace

    def parts(function):
        values = *function.blocks, *function.arguments, *function.instructions
        return SimpleNamespace(**{each.name.replace(".", "_"): each for each in values})

    def names(values):
        return sorted(each.name for each in values)

    def refusal(attempt):
        try:
            attempt()
        except Exception as error:
            return str(error)
"""


def check(work, body):
    register = "@ctx.module_pass(phases.IR_PASS_PRE_OPT)\ndef check(frame, module):\n"
    register += indent(dedent(body) + "print('checked')", "    ")
    plugin = work.plugin(register, header=HEADER)
    work.write("module.ll", MODULE)
    result = work.neverc(plugin, "-w", "-fno-discard-value-names", "-c", "module.ll")
    assert result.stdout == "checked\n"
    return result.stderr


def test_dominators(work):
    check(
        work,
        """
        v = parts(module.function("nest"))
        assert v.outer.dominates(v.end) and not v.left.dominates(v.end)
        assert v.j.dominates(v.again) and not v.again.dominates(v.j) and v.j.dominates(v.j)
        assert v.n.dominates(v.more) and v.inner.dominates(v.j) and not v.j.dominates(v.inner)
        assert v.end.post_dominates(v.entry) and not v.left.post_dominates(v.done)
        assert v.again.post_dominates(v.j) and not v.j.post_dominates(v.again)
        assert v.end.immediate_dominator == v.done and v.entry.immediate_dominator is None
        assert v.done.immediate_post_dominator == v.end and v.end.immediate_post_dominator is None
        assert names(v.done.dominated) == ["end", "left"]
        assert v.entry.is_reachable and v.left.is_reachable and not v.dead.is_reachable
        foreign = module.function("top").blocks[0]
        assert "same function" in refusal(lambda: v.end.dominates(foreign))
        assert "a block" in refusal(lambda: module.function("top").dominates(v.end))
        """,
    )


def test_loops(work):
    printed = check(
        work,
        """
        v = parts(module.function("nest"))
        outer, inner = module.function("nest").loops
        assert (outer.header, outer.preheader, inner.preheader) == (v.outer, v.entry, v.outer)
        assert names(outer.blocks) == ["inner", "latch", "outer"]
        assert (names(outer.latches), names(outer.exits)) == (["latch"], ["done"])
        assert (outer.parent, inner.parent, list(outer.children)) == (None, outer, [inner])
        assert (outer.depth, inner.depth, v.inner.loop, v.done.loop) == (1, 2, inner, None)
        assert outer.contains(v.j) and not inner.contains(v.i) and not outer.contains(v.n)
        assert (outer.trip_count, inner.trip_count, inner.max_trip_count) == (10, None, 255)
        assert not module.function("outside").loops
        frame.emit_remark("a loop", at=outer)
        """,
    )
    assert "remark: a loop" in printed


def test_answers_follow_edits_and_rollbacks(work):
    check(
        work,
        """
        function = module.function("nest")
        v = parts(function)
        outer, inner = function.loops
        assert outer.trip_count == 10
        b = function.edit()
        b.set_operand(v.more, 1, 7)
        assert outer.trip_count == 7
        tail = b.split(v.more)
        assert list(outer.latches) == [tail] and v.done.immediate_dominator == tail
        b.set_successor(v.inner.terminator, 0, v.latch)
        assert "dissolved" in refusal(lambda: inner.blocks) and v.inner.loop == outer
        b.position_at_start(v.end)
        b.phi("i32")
        assert "incomplete" in refusal(lambda: v.j.known_bits)
        assert "incomplete" in refusal(lambda: outer.trip_count)
        b.add_block()
        assert "terminator" in refusal(lambda: function.loops)
        b.rollback()
        assert outer.trip_count == 10 and inner.depth == 2 and list(outer.latches) == [v.latch]
        """,
    )


def test_call_graph(work):
    check(
        work,
        """
        f = module.function
        assert [each.name for each in f("top").callees] == ["even", "self"]
        assert names(f("odd").callees) == ["even", "outside"]
        assert names(f("even").callers) == ["odd", "top"]
        assert names(f("odd").call_cycle) == ["even", "odd"]
        assert names(f("self").call_cycle) == ["self"]
        assert not f("top").call_cycle and not f("outside").call_cycle
        order = [each.name for each in module.bottom_up]
        assert len(order) == 7 and order.index("odd") < order.index("top") < order.index("unused")
        with f("top").edit() as b:
            b.alloca("i8")
        assert not f("top").call_cycle
        with f("self").edit() as b:
            b.call(f("top"))
        assert names(f("top").call_cycle) == ["self", "top"]
        with module.edit() as b:
            b.erase(f("unused"))
        assert "unused" not in names(module.bottom_up)
        """,
    )


def test_aliasing_and_known_bits(work):
    check(
        work,
        """
        function = module.function("memory")
        v, alias = parts(function), function.alias
        assert (alias(v.p, v.q), alias(v.p, v.p), alias(v.p, v.a)) == ("may", "must", "no")
        assert (alias(v.a, v.second, 4, 4), alias(v.a, v.second, 8, 4)) == ("no", "partial")
        store = v.loaded.next
        assert (v.loaded.access(v.q), store.access(v.a)) == (("read",), ("write",))
        assert not store.access(v.second, 4)
        assert v.odd.known_bits == (2**64 - 1 - 241, 1)
        assert v.high.known_bits == (2**100 - 1, 0) and v.a.known_bits == (7, 0)
        assert "an address" in refusal(lambda: alias(v.x, v.p))
        assert "another function" in refusal(lambda: module.function("top").alias(v.p, v.p))
        outside = module.function("outside")
        assert "a definition" in refusal(lambda: outside.alias(function, function))
        assert "an integer" in refusal(lambda: store.known_bits)
        """,
    )


def test_a_plugins_analysis_is_kept_until_its_function_changes(work):
    plugin = work.plugin(
        """
        for edited in None, "top", None, "nest", None:
            ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.step(edited))
        """,
        """
        def compute(self, function):
            print("computed")
            size = len(function.instructions)
            return [size, 2**70, "", "text", 1.5, True, None, function.blocks[1]]

        def step(self, edited):
            def run(frame, module):
                function = module.function("nest")
                if edited:
                    with module.function(edited).edit() as b:
                        b.alloca("i8")
                    assert "of the function" in refusal(lambda: function.cache("x", [function]))
                    return
                size, *plain, block = function.analysis("test", self.compute)
                assert plain == [2**70, "", "text", 1.5, True, None] and block == function.blocks[1]
                print(size)
            return run
        """,
        header=HEADER,
    )
    work.write("module.ll", MODULE)
    printed = work.neverc(plugin, "-w", "-c", "module.ll").stdout
    assert printed.split() == ["computed", "15", "15", "computed", "16"]
