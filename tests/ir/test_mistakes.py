"""A plugin's mistake names the slot and the argument, and changes nothing."""

from tests.ir.scripts import HEADER, module_pass, run_script

SOURCE = """
    @g = global i32 0
    @label = global ptr blockaddress(@other, %target)
    @same = alias i32 (i32), ptr @aliased
    declare void @take(i8)
    declare token @llvm.call.preallocated.setup(i32)
    define i32 @f(i32 %x, i64 %y, ptr %p, double %d) {
    entry:
      %a = add i32 %x, 1
      %unused = add i32 %x, 2
      br label %next
    next:
      %r = phi i32 [ %a, %entry ]
      ret i32 %r
    }
    define i32 @other(i32 %o) {
    start:
      %e = add i32 %o, 1
      indirectbr ptr blockaddress(@other, %target), [label %target]
    target:
      ret i32 %e
    }
    define i32 @aliased(i32 %x) {
      ret i32 %x
    }
"""

# The call, then the slot and the words that its error must have.
MISTAKES = """
    b.add(x, y)                         | Add 'right' i32 i64
    b.add(d, 1)                         | Add 'left' integer double
    b.fadd(1.0, x)                      | Fadd 'right' floating-point
    b.add(1, 2)                         | Add 'left' constant
    b.add(x, 2**32)                     | Add 'right' i32 4294967296
    b.add(x, -2**31 - 1)                | Add 'right' i32
    b.add(x, 1.5)                       | Add 'right' floating-point
    b.constant("float", 1e300)          | Constant 'value' float
    b.icmp("eq", p, 1)                  | Icmp 'right' ptr
    b.add(x, e)                         | Add 'right' another 'other'
    b.add(erased, 1)                    | Add 'left' erased
    b.add(x, entry)                     | Add 'right' label
    b.binary("ad", x, x)                | Binary 'add'
    b.binary("xor", x, x, "nsw")        | Binary 'flags'
    b.icmp("olt", x, x)                 | Icmp predicate
    b.cast("zext", y, "i32")            | Cast 'type' zext
    b.convert(d, "ptr")                 | Convert 'type'
    b.select(x, x, x)                   | Select 'condition' i1
    b.extract(x, 0)                     | Extract 'whole'
    b.extract(b.zero("{ i8 }"), 1)      | Extract 'index'
    b.shuffle(b.zero("<2 x i8>"), 0, [4]) | Shuffle 'mask'
    b.load("void", p)                   | Load 'type'
    b.load("[99999999 x i8]", p)        | Load 'type' KiB
    b.load("i32", x)                    | Load 'address' ptr
    b.load("i32", p, ordering="release") | Load 'ordering'
    b.load("i24", p, ordering="acquire") | Load 'type'
    b.store(1, p)                       | Store 'value' constant
    b.gep("{ i8 }", p, 0, x)            | Gep 'indices' constant
    b.gep("i8", p, 0, 0)                | Gep 'indices' levels
    b.atomic_rmw("fadd", p, x)          | AtomicRmw 'value'
    b.cmpxchg(p, d, d)                  | Cmpxchg 'expected'
    b.fence("monotonic")                | Fence 'ordering'
    b.call(take)                        | Call 'arguments' (i8)
    b.call(take, x)                     | Call 'arguments[0]' i8 i32
    b.call(p)                           | Call 'callee' call_indirect
    b.assembly("void ()", "", "r")      | Assembly 'constraints'
    b.intrinsic("llvm.ctpop")           | Intrinsic 'type'
    b.intrinsic("llvm.ctpop", "i8 ()")  | Intrinsic 'type'
    b.intrinsic("llvm.amdgcn.s.barrier") | Intrinsic 'name'
    b.intrinsic("memcpy")               | Intrinsic unknown
    b.ret()                             | Ret 'value' i32
    b.br(target)                        | Br 'target' another
    b.switch(x, v["next"], {1: v["next"], 2: target}) | Switch 'cases' another
    b.phi("i32", [(1, entry), (y, entry)]) | Phi 'incoming' i64
    b.block_address(entry)              | BlockAddress entry
    b.position_before(e)                | PositionBefore 'instruction' another
    b.position_after(entry.terminator)  | PositionAfter 'instruction'
    b.replace(a, y)                     | Replace 'replacement' i32 i64
    b.replace(a, e)                     | Replace 'replacement' another
    b.replace(a, user)                  | Replace 'value' used
    b.replace(g, 0)                     | Replace module
    b.erase(a)                          | Erase 'values' used %a
    b.erase(v["next"])                  | Erase 'values' used br
    b.erase(entry)                      | Erase entry
    b.erase(x)                          | Erase 'values' argument
    b.set_operand(a, 2, x)              | SetOperand 'index'
    b.set_operand(entry.terminator, 0, entry) | SetOperand set_successor
    b.clone(e)                          | Clone 'instruction' another
    b.split(r)                          | Split 'instruction'
    b.remove_incoming(r, v["next"])     | RemoveIncoming 'block'
    b.demote(entry.terminator)          | Demote 'instruction'
    b.declare_function("take", "void ()") | DeclareFunction taken (i8)
    b.declare_function("llvm.x", "void ()") | DeclareFunction 'name'
    b.declare_variable("g", "i8")       | DeclareVariable taken
    b.add_variable("g", "i32", linkage="weak") | AddVariable taken
    b.add_variable("h", "i32", x)       | AddVariable 'initializer' constant
    b.add_function("h", "void ()")      | AddFunction module
    b.add_constructor(f)                | AddConstructor 'function'
    b.set_name(f, "g")                  | SetName taken
    b.set_linkage(take, "internal")     | SetLinkage declaration
    b.set_alignment(g, 3)               | SetAlignment 'alignment'
    b.set_flags(a, "exact")             | SetFlags 'flags'
    b.add_attribute(f, "noinlin")       | AddAttribute 'name'
    b.add_attribute(p, "align", "3")    | AddAttribute power
    b.set_metadata(a, "llvm.loop", b.node()) | SetMetadata 'kind'
    b.node(a)                           | Node 'contents' constant
"""


def test_wrong_arguments(work):
    script = f"""
        f, take, g = module.function("f"), module.function("take"), module.variable("g")
        v = named(f) | named(module.function("other"))
        with f.edit() as b:
            b.erase(erased := v["unused"])
            b.position_after(v["a"])
            user = b.add(v["a"], 1)
            before = str(module)
            for line in {MISTAKES!r}.strip().splitlines():
                call, words = line.split("|")
                slot, *words = words.split()
                with refused(f"IR_BUILDER.{{slot}}", *words):
                    eval(call.strip(), v | locals())
                assert str(module) == before, call
    """
    run_script(work, SOURCE, script)


def test_wrong_states(work):
    script = """
        f, other = module.function("f"), module.function("other")
        v = named(f) | named(other)
        with module.edit() as b:
            with refused("no position"):
                b.add(v["x"], 1)
            b.position_at_end(block := b.add_block(after=v["entry"]))
            b.unreachable()
            with refused("after the block's terminator"):
                b.unreachable()
            b.erase(block)
            with refused("position has been erased"):
                b.unreachable()
            with refused("computed gotos"):
                b.clone_function(other, "copy")
            with refused("indirectbr"):
                b.set_successor(v["start"].terminator, 0, v["target"])
            with refused("used by variable `@label`"):
                b.erase(other)
            variable = b.add_variable("short_lived", "i8")
            inside = b.offset_address(variable, 1)
            b.erase(variable)
            with refused("'initializer'", "erased"):
                b.add_variable("pointer", "ptr", inside)
            b.erase(other, module.variable("label"))
    """
    assert "@other" not in run_script(work, SOURCE, script)


def test_an_invalid_module_fails_the_callback(work):
    work.write("in.ll", SOURCE)
    script = """
        with module.edit() as b:
            b.replace(module.function("aliased"), module.function("take"))
    """
    errors = work.neverc_error(module_pass(work, script), "-w", "-O2", "-c", "in.ll")
    assert "Alias must point to a definition" in errors


def test_what_observers_and_function_passes_may_not_change(work):
    work.write("in.ll", SOURCE)
    plugin = work.plugin(
        """
        ctx.observer(phases.IR_PASS_PRE_OPT, fn=self.observe)
        ctx.function_pass(phases.IR_PASS_VECTORIZER_START, fn=self.run)
        """,
        """
        def observe(self, frame):
            with refused("observer"):
                frame.module.edit()

        def run(self, frame, function):
            module = function.module
            if function.name == "f":
                with refused("only 'f'"):
                    module.function("aliased").edit()
                with module.edit() as b:
                    with refused("its own variables"):
                        b.set_initializer(module.variable("g"), 1)
                    with refused("cannot erase a global"):
                        b.erase(module.variable("g"))
                    b.set_initializer(b.add_variable("mine", "i8", linkage="weak"), 1)
        """,
        header=HEADER,
    )
    work.neverc(plugin, "-w", "-O1", "-S", "-emit-llvm", "in.ll", "-o", "out.ll")
    assert "@mine = weak global i8 1" in work.read("out.ll")


def test_a_function_that_the_inliner_has_emptied_cannot_be_kept(work):
    work.write(
        "in.c", "static int inner(int x) { return x + 1; }\nint f(int x) { return inner(x); }"
    )
    script = """
        @ctx.function_pass(phases.IR_PASS_SCALAR_LATE)
        def run(frame, function):
            if function.name == "f":
                inner = function.module.function("inner")
                with function.edit() as b:
                    with refused("about to be deleted"):
                        b.keep(inner)
                    with refused("about to be deleted"):
                        b.add_variable("pointer", "ptr", inner, linkage="external")
                print("ran")
    """
    assert "ran" in work.neverc(work.plugin(script, header=HEADER), "-O2", "-c", "in.c").stdout
