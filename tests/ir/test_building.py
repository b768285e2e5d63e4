"""Instructions, constants and globals that a builder makes."""

from tests.ir.scripts import run_program, run_script

SOURCE = """
    declare i32 @printf(ptr, ...)
    declare fastcc void @narrow(i8 signext)
    define void @f(i32 %x, double %d, ptr %p, <2 x i8> %v, i1 %c, { i8, i64 } %s) {
      ret void
    }
"""


def test_each_slot_builds_exactly_its_instruction(work):
    script = r"""
        f = module.function("f")
        x, d, p, v, c, s = f.arguments

        def check(instruction, expected):
            assert text(instruction).split(" = ", 1)[-1] == expected, instruction

        with f.edit() as b:
            for name in "add sub mul udiv sdiv urem srem shl lshr ashr and_ or_ xor".split():
                check(getattr(b, name)(x, 2), f"{name.rstrip('_')} i32 %x, 2")
            for name in "fadd fsub fmul fdiv".split():
                check(getattr(b, name)(2, d), f"{name} double 2.000000e+00, %d")
            one = b.constant("i32", 1)
            check(b.add(one, one), "add i32 1, 1")
            check(b.sub(255, v), "sub <2 x i8> splat (i8 -1), %v")
            check(b.binary("shl", x, 1, ("nuw", "nsw")), "shl nuw nsw i32 %x, 1")
            check(b.binary("frem", d, 0.5, "nnan"), "frem nnan double %d, 5.000000e-01")
            check(b.neg(x), "sub i32 0, %x")
            check(b.neg(d), "fneg double %d")
            check(b.not_(v), "xor <2 x i8> %v, splat (i8 -1)")
            check(b.icmp("eq", p, 0), "icmp eq ptr %p, null")
            check(b.fcmp("une", d, 1.0), "fcmp une double %d, 1.000000e+00")
            check(b.cast("zext", one, "i64"), "zext i32 1 to i64")
            check(b.convert(x, "i64", is_signed=True), "sext i32 %x to i64")
            check(b.convert(d, "i8"), "fptoui double %d to i8")
            check(b.convert(p, "i64"), "ptrtoint ptr %p to i64")
            assert b.convert(x, "i32") == x
            check(b.select(c, 1, x), "select i1 %c, i32 1, i32 %x")
            check(b.select(True, 1, 2, "i8"), "select i1 true, i8 1, i8 2")
            check(b.freeze(x), "freeze i32 %x")
            check(b.extract(v, x), "extractelement <2 x i8> %v, i32 %x")
            check(b.insert(v, 1, 7), "insertelement <2 x i8> %v, i8 7, i64 1")
            check(b.extract(s, 1), "extractvalue { i8, i64 } %s, 1")
            check(b.insert(s, 0, 7), "insertvalue { i8, i64 } %s, i8 7, 0")
            check(b.shuffle(v, 0, [3, -1]),
                  "shufflevector <2 x i8> %v, <2 x i8> zeroinitializer, "
                  "<2 x i32> <i32 3, i32 poison>")

            slot = b.alloca("{ i8, [2 x i16] }")
            assert slot == f.instructions[0] and slot.is_static_alloca
            check(b.alloca("i64", x), "alloca i64, i32 %x, align 8")
            b.set_name(slot, "slot")
            b.set_name(field := b.gep(slot.value_type, slot, 0, 1, x), "field")
            check(field, "getelementptr { i8, [2 x i16] }, ptr %slot, i64 0, i32 1, i32 %x")
            check(b.store(9, field, "volatile"), "store volatile i16 9, ptr %field, align 2")
            check(b.store(x, p, ordering="release"), "store atomic i32 %x, ptr %p release, align 4")
            check(b.load("double", p), "load double, ptr %p, align 8")
            check(b.load("i8", p, ordering="acquire"), "load atomic i8, ptr %p acquire, align 1")
            check(b.atomic_rmw("add", field, 1), "atomicrmw add ptr %field, i16 1 seq_cst, align 2")
            check(b.cmpxchg(p, 0, x, "acq_rel"),
                  "cmpxchg ptr %p, i32 0, i32 %x acq_rel acquire, align 4")
            check(b.fence("release"), "fence release")

            check(b.call(module.function("printf"), p, 1, 2**40, 0.5),
                  "call i32 (ptr, ...) @printf(ptr %p, i32 1, i64 1099511627776, "
                  "double 5.000000e-01)")
            check(b.call(module.function("narrow"), 1), "call fastcc void @narrow(i8 signext 1)")
            check(b.call_indirect("void (i64)", p, 3), "call void %p(i64 3)")
            check(b.call(b.intrinsic("llvm.ctpop", "i32 (i32)"), x),
                  "call i32 @llvm.ctpop.i32(i32 %x)")
            check(b.call(b.intrinsic("llvm.debugtrap")), "call void @llvm.debugtrap()")
            check(b.call(b.assembly("void (i32)", "# $0", "r"), x),
                  'call void asm sideeffect "# $0", "r"(i32 %x)')

            check(b.constant("i200", -(2**199)), f"i200 {-(2**199)}")
            check(b.constant("i64", 2**64 - 1), "i64 -1")
            check(b.constant("fp128", 2**62 + 1), "fp128 0xL0004000000000000403D000000000000")
            check(b.zero("[2 x ptr]"), "[2 x ptr] zeroinitializer")
            check(b.poison("i8"), "i8 poison")
            check(b.byte_array(b"a\0\xff"), r'[3 x i8] c"a\00\FF"')
            check(b.aggregate("{ i8, ptr }", [1, f]), "{ i8, ptr } { i8 1, ptr @f }")
            check(b.aggregate("<2 x i8>", [1, 2]), "<2 x i8> <i8 1, i8 2>")
            check(b.offset_address(f, 4), "ptr getelementptr (i8, ptr @f, i64 4)")
    """
    run_script(work, SOURCE, script)


def test_a_program_built_from_nothing_runs(work, target):
    script = r"""
        with module.edit() as b:
            printf = b.declare_function("printf", "i32 (ptr, ...)")
            table = b.add_variable("table", "[3 x i32]", b.aggregate("[3 x i32]", [5, 6, 7]),
                                   is_constant=True)
            count = b.add_variable("count", "i32", is_thread_local=True)
            shared = b.declare_variable("shared", "i32")

            for name, add, priority in (("late", b.add_constructor, 300),
                                        ("early", b.add_constructor, 200),
                                        ("last", b.add_destructor, 200)):
                add(b.add_function(name, "void ()"), priority)
                b.call(printf, b.string(f"{name}\n"))
                b.ret()

            run = b.add_function("run", "i32 (i32)")
            entry = run.blocks[0]
            loop, choose, jump, again, fallen, pad, odd, end = (b.add_block() for _ in range(8))
            b.br(loop)
            b.position_at_end(loop)
            i = b.phi("i32", [(0, entry)])
            item = b.load("i32", b.gep("[3 x i32]", table, 0, i))
            b.store(b.add(b.load("i32", count), item), count)
            b.add_incoming(i, following := b.add(i, 1), loop)
            b.cond_br(b.icmp("ult", following, run.arguments[0]), loop, choose)
            b.position_at_end(choose)
            b.switch(b.load("i32", shared), odd, {41: odd, 42: jump})
            b.position_at_end(jump)
            b.indirect_br(b.block_address(again), [again])
            b.position_at_end(again)
            b.asm_goto(b.assembly("void ()", "", "!i"), [], fallen, [odd])
            b.position_at_end(fallen)
            b.invoke(printf, [b.string("sum %d\n"), b.load("i32", count)], end, pad)
            b.position_at_end(pad)
            b.resume(b.landing_pad())
            b.position_at_end(odd)
            b.unreachable()
            b.position_at_end(end)
            b.ret(0)
    """
    source = "int shared = 42; int run(int); int main(void) { return run(3); }"
    assert run_program(work, source, script, target, "-O1", "-g") == "early\nlate\nsum 18\nlast\n"


def test_cleanups_run_at_a_built_landing_pad(work):
    source = """
        #include <pthread.h>
        #include <stdio.h>
        void cleanup(void) { puts("cleanup"); }
        void leave(void) { pthread_exit(0); }
        void *work(void *unused);
        int main(void) {
          pthread_t thread;
          return pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0);
        }
    """
    script = """
        with module.edit() as b:
            b.add_function("work", "ptr (ptr)")
            done, pad = b.add_block(), b.add_block()
            b.invoke(module.function("leave"), [], done, pad)
            b.position_at_end(done)
            b.ret(0)
            b.position_at_end(pad)
            exception = b.landing_pad()
            b.call(module.function("cleanup"))
            b.resume(exception)
    """
    assert run_program(work, source, script, "-fexceptions") == "cleanup\n"


def test_new_instructions_get_valid_debug_locations(work):
    source = """
        static void hook(void) {}
        void (*kept)(void) = hook;
        int f(int x) {
          return x + 1;
        }
    """
    script = """
        f, hook = module.function("f"), module.function("hook")
        with f.edit() as b:
            assert b.call(hook).location.line == 0
            b.position_after(f.find("add")[0])
            call = b.call(hook)
            assert call.location.line == 4
            b.set_location(call, 77, 5)
            assert call.location[1:] == (77, 5)
            b.position_at_end(b.add_block())
            b.call(hook)
            b.unreachable()
    """
    assert "line: 77, column: 5" in run_script(work, source, script, "-g", name="in.c")


def test_properties_of_globals_and_instructions(work):
    source = """
        @data = external global i32
        @kept = internal global i8 0
        @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
        define internal i32 @f(ptr %p) nounwind "old"="1" {
          %x = load i32, ptr %p
          %y = add nsw i32 %x, 1
          %z = call i32 @f(ptr %p)
          ret i32 %y
        }
    """
    script = """
        f, data = module.function("f"), module.variable("data")
        v = named(f)
        with module.edit() as b:
            b.set_name(f, "g")
            b.set_linkage(f, "weak")
            b.set_visibility(f, "protected")
            b.set_section(f, ".text.mine")
            b.set_alignment(f, 64)
            b.set_initializer(data, 7)
            b.set_constant(data, True)
            b.set_flags(v["y"], "nuw")
            b.set_flags(v["z"], "notail")
            b.set_alignment(v["x"], 1)
            b.add_attribute(f, "uwtable", "sync")
            b.add_attribute(f, "new", "2")
            b.add_attribute(v["p"], "align", "16")
            b.add_attribute(v["z"], "noundef", index=0)
            b.add_attribute(v["z"], "byref", "i64", 1)
            b.remove_attribute(f, "nounwind")
            b.remove_attribute(f, "old")
            b.set_metadata(v["x"], "range", b.node(0, 10))
            b.set_metadata(data, "note", b.node(5))
            b.add_named_metadata("notes", b.node("word", None, f, b.node(), 1.5, True))
            b.add_module_assembly("# appended")
            for symbol in (data, module.variable("kept"), data):
                b.keep(symbol)
            b.keep(gone := b.add_variable("data", "i8"))
            assert gone.name == "data.1"
            b.erase(gone)
    """
    ir = run_script(work, source, script)
    for expected in (
        'define weak protected i32 @g(ptr align 16 %p) #0 section ".text.mine" align 64',
        "@data = constant i32 7, !note",
        "load i32, ptr %p, align 1, !range",
        "add nuw i32 %x, 1",
        "notail call noundef i32 @g(ptr byref(i64) %p)",
        '= { uwtable(sync) "new"="2" }',
        "[2 x ptr] [ptr @kept, ptr @data]",
        'module asm "# appended"',
        "!{i32 0, i32 10}",
        "!{i32 5}",
        '!{!"word", null, ptr @g, !2, double 1.500000e+00, i1 true}',
    ):
        assert expected in ir
