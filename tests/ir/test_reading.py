"""The table IR_CORE."""

from tests.ir.scripts import module_pass, run_script

SOURCE = r"""
    source_filename = "reading.c"
    module asm "# at file scope"
    %struct.point = type { i8, i64 }
    @text = private constant [3 x i8] c"hi\00", align 1
    @zeros = hidden thread_local global [2 x i8] zeroinitializer, section "mine"
    @wide = global i128 -18446744073709551616
    @pair = weak global { i8, double } { i8 -1, double 1.5 }
    @outside = external global i32, !note !0
    @label = global ptr blockaddress(@f, %taken)
    @0 = global i32 0
    @other = alias i32 (i32, ptr), ptr @f
    declare i32 @g(i32, ...) nounwind memory(read)
    declare void @llvm.trap()
    declare i32 @__gcc_personality_v0(...)

    define i32 @f(i32 noundef %x, ptr align 8 %p) noinline "key"="text" personality ptr @__gcc_personality_v0 {
    entry:
      %slot = alloca %struct.point, align 16
      %sum = add nuw nsw i32 %x, %x, !note !0
      %grown = alloca i8, i32 %x
      %less = icmp slt i32 %sum, 7
      br i1 %less, label %loop, label %taken
    loop:
      %i = phi i32 [ 0, %entry ], [ %called, %loop ], [ %called, %loop ]
      %called = tail call i32 (i32, ...) @g(i32 signext %i, ptr @g) cold
      switch i32 %called, label %taken [ i32 1, label %loop
                                         i32 -2, label %loop ]
    taken:
      %field = getelementptr inbounds nuw %struct.point, ptr %slot, i32 0, i32 1
      %old = atomicrmw volatile umax ptr %p, i32 1 acquire
      %both = cmpxchg weak ptr %p, i32 1, i32 2 release monotonic
      %half = extractvalue { i32, i1 } %both, 1
      %mixed = shufflevector <2 x i8> splat (i8 -3), <2 x i8> poison, <3 x i32> <i32 1, i32 poison, i32 0>
      %real = fadd nnan afn float 1.0, 2.0
      %anonymous = load i32, ptr @0
      %asm = call i32 asm "mov $1, $0", "=r,r"(i32 %x)
      %again = invoke i32 (i32, ...) @g(i32 1) to label %end unwind label %pad
    pad:
      %caught = landingpad { ptr, i32 } cleanup
      resume { ptr, i32 } %caught
    end:
      ret i32 %sum
    }
    !list = !{!0}
    !0 = !{!"word", i32 4, null, !{}}
"""  # noqa: E501


def test_modules_globals_and_constants(work):
    script = r"""
        f, g = module.function("f"), module.function("g")
        variable = {each.name: each for each in module.variables}
        assert module.name == "reading.c" and module.data_layout.startswith("e-")
        assert module.assembly == "# at file scope\n" and "define i32 @f(" in str(module)
        assert [each.name for each in module.functions][:2] == ["g", "llvm.trap"]
        assert module.function("text") is None and module.variable("text") == variable["text"]
        [alias] = module.aliases
        assert (alias.kind, list(alias.operands)) == ("alias", [f])
        assert f.module == module and g.is_declaration and not f.is_declaration
        assert module.function("llvm.trap").is_intrinsic and not g.is_intrinsic
        assert [each.name for each in g.call_sites] == ["called", "again"]

        zeros, pair = variable["zeros"], variable["pair"]
        assert (zeros.visibility, zeros.section, zeros.is_thread_local) == ("hidden", "mine", True)
        assert (pair.linkage, pair.section, pair.is_constant) == ("weak", "", False)
        assert variable["text"].is_constant and variable["text"].alignment == 1
        assert variable["text"].initializer.data == b"hi\0" and zeros.initializer.data == b"\0\0"
        assert variable["outside"].initializer is None and pair.initializer.data is None
        assert variable["wide"].initializer.integer == -(2**64)
        assert variable["wide"].initializer.unsigned_integer == 2**128 - 2**64
        small, real = pair.initializer.elements
        assert (small.integer, small.unsigned_integer, real.real) == (-1, 255, 1.5)
        assert real.integer is None and not small.users
        assert (small.kind, real.kind, pair.initializer.kind) == ("integer", "float", "aggregate")
        with refused("GetReal", "'constant'"):
            small.real
        assert str(pair) == "@pair = weak global { i8, double } { i8 -1, double 1.500000e+00 }"
        assert (pair.reference, small.reference, str(small)) == ("@pair", "-1", "i8 -1")

        [node] = module.named_metadata("list")
        word, four, nothing, inner = node.contents
        assert (word, four.integer, nothing, inner.contents) == ("word", 4, None, ())
        assert variable["outside"].metadata("note") == node == named(f)["sum"].metadata("note")
        assert f.metadata("note") is None and not module.named_metadata("absent")
    """
    run_script(work, SOURCE, script)


def test_types(work):
    script = """
        point, call = module.type("%struct.point"), module.type("i32 (i32, ...)")
        assert call == module.function("g").value_type and call.is_variadic
        assert (call.kind, str(call.result), len(call.members)) == ("function", "i32", 1)
        assert (point.kind, point.count, str(point)) == ("struct", 2, "%struct.point")
        assert [str(each) for each in point.members] == ["i8", "i64"]
        assert (module.size_of(point), module.alignment_of("i16")) == (16, 2)
        assert module.offset_of(point, 1) == 8 and module.size_of("[3 x %struct.point]") == 48
        lanes = module.type("<4 x half>")
        assert (lanes.kind, lanes.width, lanes.count) == ("vector", 16, 4)
        assert lanes.element.kind == "float"
        assert point.element is None and point.result is None and module.type("void").width == 0
        for wrong in ("int", "", "%struct.absent", "[" * 5000, "<vscale x 2 x i8>", "i32 i32"):
            with refused("GetModuleType", "'text'"):
                module.type(wrong)
        for wrong in ("void", call, "[99999999999999 x [99999999999999 x i8]]"):
            with refused("GetSize", "'type'"):
                module.size_of(wrong)
    """
    run_script(work, SOURCE, script)


def test_blocks_and_instructions(work):
    script = """
        f, g = module.function("f"), module.function("g")
        v = named(f)
        entry, loop, taken, pad, end = f.blocks
        assert list(entry.successors) == list(entry.terminator.successors) == [loop, taken]
        assert sorted(each.name for each in loop.predecessors) == ["entry", "loop", "loop"]
        assert taken.is_address_taken and not loop.is_address_taken
        assert pad.is_landing_pad and not end.is_landing_pad
        firsts = [block.first_insertion_point for block in (entry, loop, pad)]
        assert firsts == [v["sum"], v["called"], pad.terminator]
        assert list(loop.phis) == [v["i"]] and len(entry.instructions) == 5
        assert [each.name for each in f.find("alloca", "icmp")] == ["slot", "grown", "less"]
        assert list(module.find("phi")) == [v["i"]]
        with refused("'alloc'", "did you mean 'alloca'"):
            f.find("alloc")

        total = v["sum"]
        assert (total.opcode, total.kind, total.flags) == ("add", "instruction", ("nuw", "nsw"))
        assert (total.block, total.function, v["x"].function) == (entry, f, f)
        assert (total.previous, total.next, v["slot"].previous) == (v["slot"], v["grown"], None)
        assert list(total.operands) == [v["x"], v["x"]] and str(total.type) == "i32"
        assert sorted(each.name for each in v["x"].users) == ["asm", "grown", "sum"]
        assert v["slot"].is_static_alloca and not v["grown"].is_static_alloca
        assert (v["slot"].alignment, str(v["slot"].value_type)) == (16, "%struct.point")
        assert [v[name].predicate for name in ("less", "old", "sum")] == ["slt", "umax", None]
        assert [v[name].ordering for name in ("old", "both", "sum")] == ["acquire", "release", None]
        assert [v[name].flags for name in ("field", "old", "both", "real", "called")] == [
            ("nuw", "inbounds"), ("volatile",), ("weak",), ("nnan", "afn"), ("tail",)]
        assert (v["half"].indices, v["mixed"].indices, total.indices) == ((1,), (1, -1, 0), ())
        assert v["mixed"].operands[0].integer == -3
        assert entry.terminator.condition == v["less"] and end.terminator.condition is None
        assert v["again"].is_terminator and not total.is_terminator
        assert v["old"].has_side_effects and not total.has_side_effects
        assert [(value.reference, block) for value, block in v["i"].incoming] == [
            ("0", entry), ("%called", loop), ("%called", loop)]
        assert [(value.integer, block) for value, block in loop.terminator.cases] == [
            (1, loop), (-2, loop)]

        call, assembly = v["called"], v["asm"].assembly
        assert (call.callee, list(call.arguments), call.assembly) == (g, [v["i"], g], None)
        assert (assembly.text, assembly.constraints) == ("mov $1, $0", "=r,r")
        assert v["asm"].callee is None
        assert (f.attributes, call.attributes) == (("noinline", "key"), ("cold",))
        assert list(map(f.attribute, ("key", "noinline", "cold"))) == ["text", "", None]
        assert (call.attribute("memory"), v["p"].attribute("align")) == ("read", "8")
        assert call.has_attribute("signext", 1) and not call.has_attribute("signext", 2)
        assert v["x"].has_attribute("noundef") and call.has_attribute("nounwind")
        with refused("HasAttribute", "'index'"):
            call.has_attribute("signext", 3)

        assert str(v["less"]) == "%less = icmp slt i32 %sum, 7"
        assert str(v["anonymous"]) == "%anonymous = load i32, ptr @0, align 4"
        assert text(end) == "end: ; preds = %taken ret i32 %sum"
        assert "define i32 @f(i32 noundef %x, ptr align 8 %p) #" in str(f)
    """
    run_script(work, SOURCE, script)


def test_numbered_values_print_as_in_the_module_also_after_an_edit(work):
    script = """
        f = module.function("f")
        for _ in range(2):
            whole = str(module)
            assert all(f"  {each}\\n" in whole for each in f.instructions)
            with f.edit() as b:
                b.add(f.arguments[0], 1)
    """
    run_script(work, "int f(int x) { return x ? x + 1 : 2; }", script, name="in.c")


def test_annotations_and_locations(work):
    work.write(
        "in.c",
        """
        __attribute__((annotate("data"))) int counter;
        __attribute__((annotate("first"), annotate("second")))
        int f(int x) {
          return x *
                 counter;
        }
        int g(void) { return 0; }
        """,
    )
    plugin = module_pass(
        work,
        """
        f, counter = module.function("f"), module.variable("counter")
        assert (f.annotations, counter.annotations) == (("first", "second"), ("data",))
        assert module.function("g").annotations == ()
        [product] = f.find("mul")
        print(product.location and tuple(product.location), f.location and f.location.line)
        frame.emit_warning("here", at=product)
        """,
    )
    result = work.neverc(plugin, "-g", "-c", "in.c")
    assert "('in.c', 4, 12) 3" in result.stdout
    assert "in.c:4:12: warning: here" in result.stderr
    result = work.neverc(plugin, "-c", "in.c")
    assert "None None" in result.stdout
    assert "in.c:3:5: warning: here" in result.stderr
