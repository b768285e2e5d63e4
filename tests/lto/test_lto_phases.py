"""When the link-time phases fire, what they hold, and what edits there do."""

import json

import pytest

from tests.lto.programs import BOTH, RAISE_41, WAYS, code_of, symbols
from tests.support.probes import assert_refusals, notes, probe

STAGES = ["PRE_OPT", "POST_INTERNALIZE", "POST_IMPORT", "POST_OPT"]


def test_each_module_goes_through_the_stages_in_a_task(work, mode, lto, target):
    register = """
        for phase in phases.ALL_PHASES:
            if phase.name.startswith("neverc.lto."):
                ctx.observer(phase, when=("before", "after"), fn=self.see)
    """
    methods = """
        def on_task_begin(self, ctx):
            ctx.state = []

        def see(self, frame):
            twice = frame.module.function("twice")
            linkage = twice and ("declared" if twice.is_declaration else twice.linkage)
            frame.task_state.append((frame.phase.name[11:], frame.when, linkage))

        def on_task_end(self, ctx):
            if ctx.kind == "lto":
                source = ctx.lto_input and ctx.lto_input.source_file
                machine = ctx.target_triple.split("-")[0]
                note(ctx.task_name, (ctx.lto_mode, source, ctx.lto_level, machine), ctx.state)
    """
    result = work.neverc(probe(work, register, methods), target, lto, *BOTH)
    expected = {
        "full": {"a.out": ["external", "internal", "internal", None]},
        "thin": {
            "main.c": ["declared", "declared", "available_externally", None],
            "lib.c": ["external"] * 4,
        },
    }[mode]
    assert sorted(name for name, _, _ in notes(result)) == sorted(expected)
    for name, facts, seen in notes(result):
        assert facts == (mode, name if mode == "thin" else None, 2, target[9:].split("-")[0])
        assert seen == [
            (stage.lower(), when, linkage)
            for stage, linkage in zip(STAGES, expected[name], strict=True)
            for when in ("before", "after")
        ]
    assert work.execute() == "6 41 2"


@pytest.mark.parametrize("stage", STAGES)
def test_an_edit_reaches_the_image(work, lto, stage):
    plugin = work.plugin(f"ctx.module_pass(phases.LTO_{stage}, fn=self.raise_41)", RAISE_41)
    work.neverc(plugin, lto, *BOTH)
    assert work.execute() == "6 42 2"


@pytest.mark.parametrize("stage", STAGES)
def test_a_pass_can_add_definitions(work, lto, stage):
    methods = '''
        def add(self, frame):
            frame.module.link_c("""
                int printf(const char *, ...);
                __attribute__((constructor)) static void start(void) { printf("start "); }
                void greet(const char *text) { printf("%s ", text); }
            """)
            module = frame.module
            main = module.function("main")
            if main and not main.is_declaration:
                with module.edit() as b:
                    b.position_before(main.blocks[0].first_insertion_point)
                    b.load("i32", b.add_variable("added", "i32"), "volatile")
                    b.call(module.function("greet"), b.string("hello"))
    '''
    work.neverc(work.plugin(f"ctx.editor(phases.LTO_{stage}, fn=self.add)", methods), lto, *BOTH)
    assert work.execute() == "start hello 6 41 2"
    assert symbols(work)["added"] == "b"


def test_resolutions_are_the_linkers(work, mode, lto):
    register = """
        ctx.observer(phases.LINK_LTO_RESOLVE, when=("before", "after"), fn=self.resolve)
        ctx.observer(phases.LINK_LTO_GENERATE, when=("before", "after"), fn=self.generate)
    """
    methods = """
        def resolve(self, frame):
            one = frame.lto_input
            assert one == frame.input_handle == frame.lto_inputs[-1] and not one.symbol("none")
            facts = "defined weak function prevailing exported preemptible kept opaque".split()
            found = {
                each.name: " ".join(fact for fact in facts if getattr(each, f"is_{fact}"))
                for each in one.symbols
            }
            note(frame.when, frame.kind, one.path.split(" at ")[0], one.mode, found)

        def generate(self, frame):
            sources = [each.source_file for each in frame.lto_inputs]
            note(frame.when, frame.kind, sources, frame.lto_level, frame.lto_mode)
    """
    work.write("库 1.c", work.read("lib.c") + 'int odd __asm__("a \\"b\\" 符");')
    work.neverc(lto, "-O2", "-c", "main.c", "库 1.c")
    work.run("llvm-ar-22", "rc", "lib.a", "库 1.o")
    options = ("-O3", "-Wl,--export-dynamic-symbol=twice,--wrap=unused")
    seen = notes(work.neverc(probe(work, register, methods), lto, "main.o", "lib.a", *options))
    assert [each[:4] for each in seen[:4]] == [
        (when, "link", path, mode)
        for path in ("main.o", "lib.a(库 1.o")
        for when in ("before", "after")
    ]
    assert seen[0][4] == {
        "main": "defined function prevailing kept",
        "choice": "defined weak function",
        "printf": "function exported preemptible",
        "twice": "function exported",
        "answer": "function",
        "base": "",
    }
    assert seen[2][4]["twice"] == "defined function prevailing exported kept"
    assert seen[2][4]["choice"] == "defined function prevailing"
    assert seen[2][4]['a "b" 符'] == "defined prevailing"
    assert seen[2][4]["unused"].endswith("opaque")
    sources = ["main.c", "库 1.c"]
    assert seen[4:] == [(when, "link", sources, 3, None) for when in ("before", "after")]


def test_a_symbol_can_be_kept_or_made_opaque(work, lto):
    methods = """
        def resolve(self, frame, one):
            if one.source_file == "lib.c":
                one.symbol("unused").keep()
                one.symbol("answer").make_opaque()
    """
    work.neverc(lto, *BOTH)
    assert "unused" not in symbols(work)
    assert "<answer>" not in code_of(work, "main")
    work.neverc(work.plugin("ctx.lto_resolver(self.resolve)", methods), lto, *BOTH)
    assert symbols(work)["unused"] == "T"
    assert "<answer>" in code_of(work, "main")
    assert work.execute() == "6 41 2"


def test_mistakes_are_refused(work):
    register = """
        note(refusal(lambda: ctx.lto_level), "has not begun")
        note(refusal(ctx.whole_program_pass, phases.IR_PASS_PRE_OPT, print), "an lto.* phase")
        ctx.observer(phases.LINK_LTO_RESOLVE, fn=self.observe)
        ctx.lto_resolver(self.resolve)
        ctx.module_pass(phases.LTO_POST_OPT, fn=self.late)
    """
    methods = """
        def observe(self, frame):
            note(refusal(frame.lto_input.symbols[0].keep), "an observer only reads")

        def resolve(self, frame, one):
            first = frame.lto_inputs[0]
            words = "a prevailing definition" if one == first else "of its own input"
            note(refusal(first.symbol("choice").make_opaque), words)

        def late(self, frame, module):
            note(refusal(frame.lto_inputs[0].symbol("main").keep), "of its own input")
            note(refusal(frame.add_lto_cache_key, "x"), "has begun")
            note(refusal(frame.bypass_lto_cache), "has begun")
    """
    assert_refusals(work.neverc(probe(work, register, methods), "-flto=thin", *BOTH))


def test_a_whole_program_pass_refuses_thin_inputs(work):
    plugin = work.plugin("ctx.whole_program_pass(phases.LTO_PRE_OPT, self.raise_41)", RAISE_41)
    work.neverc(plugin, "-flto", *BOTH)
    assert work.execute() == "6 42 2"
    assert "'main.c' was compiled with -flto=thin" in work.neverc_error(plugin, "-flto=thin", *BOTH)
    assert "a.out" not in work.files()


def test_nothing_fires_without_bitcode(work):
    register = """
        for phase in phases.ALL_PHASES:
            if "lto" in phase.name:
                ctx.observer(phase, fn=lambda frame: note(frame.phase.name))
    """
    assert notes(work.neverc(probe(work, register), *BOTH)) == []


@pytest.mark.parametrize("way", [*WAYS, "-flto=thin -shared -fPIC"])
def test_idle_plugins_leave_the_image_alone(work, way):
    register = """
        for phase in phases.ALL_PHASES:
            ctx.observer(phase, when=("before", "after"), fn=lambda frame: None)
        ctx.function_pass(phases.LTO_POST_IMPORT, fn=lambda frame, function: None)
        ctx.declare_behaviour_kept()
        ctx.object_pass(fn=lambda frame, file: None)
    """
    work.neverc(*way.split(), "-g", "-c", *BOTH)
    work.neverc(*way.split(), "main.o", "lib.o")
    plain = work.read_bytes("a.out")
    assert work.neverc(work.plugin(register), *way.split(), "main.o", "lib.o").stderr == ""
    assert work.read_bytes("a.out") == plain


FAILURES = {
    "resolve": "ctx.lto_resolver(lambda frame, one: 1 / 0)",
    "generate": "ctx.observer(phases.LINK_LTO_GENERATE, 'after', lambda frame: 1 / 0)",
    "stage": "ctx.editor(phases.LTO_PRE_OPT, lambda frame: frame.emit_error('division by zero'))",
    "pass": "ctx.observer(phases.IR_RUN_PASS, fn=lambda frame: 1 / 0)",
    "machine": "ctx.machine_pass(phases.MIR_PASS_PREEMIT, lambda frame, function: 1 / 0)",
    "object": "ctx.object_pass(lambda frame, file: 1 / 0)",
    "end": "self.failing = 'lto'",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_failure_fails_the_link_and_leaves_nothing(work, way):
    methods = """
        failing = None

        def on_task_begin(self, ctx):
            if ctx.kind == "lto":
                ctx.write_output(f"task{ctx.task_id}.txt", "begun")

        def on_task_end(self, ctx):
            if ctx.kind == self.failing:
                1 / 0
    """
    work.neverc(*way.split(), "-c", *BOTH)
    for name, register in FAILURES.items():
        plugin = work.plugin(register, methods, name=name)
        before = work.files()
        work.write("a.out", "stale")
        assert "division by zero" in work.neverc_error(plugin, *way.split(), "main.o", "lib.o")
        assert work.files() == before, name


def test_workers_report_in_the_order_of_the_inputs(work):
    register = """
        self.second_done = threading.Event()
        ctx.observer(phases.LTO_POST_OPT, fn=self.report)
    """
    methods = """
        def report(self, frame):
            if frame.task_name == "main.c":
                assert self.second_done.wait(300)
            frame.emit_warning(frame.task_name)
            frame.write_output(frame.task_name + ".txt", frame.output_path)

        def on_task_end(self, ctx):
            if (ctx.kind, ctx.task_name) == ("lto", "lib.c"):
                self.second_done.set()
    """
    plugin = work.plugin(register, methods, header="import threading", concurrency="thread_safe")
    result = work.neverc(plugin, "-flto=thin", *BOTH, "-Wl,--thinlto-jobs=2", "--sarif=log.sarif")
    results = json.loads(work.read("log.sarif"))["runs"][0]["results"]
    assert [each["message"]["text"] for each in results] == ["main.c", "lib.c"]
    assert result.stderr.splitlines() == [
        f"neverc: warning: {name} [test.plugin]" for name in ("main.c", "lib.c")
    ]
    assert work.read("main.c.txt") == work.read("lib.c.txt") == "a.out"


def test_a_worker_that_waits_for_a_serial_plugin_lets_python_run(work):
    """One worker's warning has to wait for the plugin that the other is sleeping in."""
    work.write("meeting.py", "import threading\ninside = threading.Event()")
    warner = work.plugin(
        "ctx.observer(phases.LTO_POST_OPT, fn=self.warn)",
        """
        def warn(self, frame):
            if frame.task_name == "main.c":
                assert meeting.inside.wait(300)
                frame.emit_warning("late")
        """,
        header="import meeting",
        name="warner",
        concurrency="thread_safe",
    )
    sleeper = work.plugin(
        """
        ctx.observer(phases.LTO_POST_OPT, fn=self.sleep)
        ctx.observer(phases.DIAGNOSTIC_EMIT, fn=lambda frame: print("heard"))
        """,
        """
        def sleep(self, frame):
            if frame.task_name == "lib.c":
                meeting.inside.set()
                time.sleep(0.3)
                print("awake")
        """,
        header="import meeting, time",
    )
    result = work.neverc(warner, sleeper, "-flto=thin", *BOTH, "-Wl,--thinlto-jobs=2")
    assert result.stdout == "awake\nheard\n"


def test_the_two_modes_mix_and_link_relocatably(work):
    plugin = work.plugin("ctx.module_pass(phases.LTO_PRE_OPT, fn=self.raise_41)", RAISE_41)
    for main, lib in (("full", "thin"), ("thin", "full")):
        work.neverc(f"-flto={main}", "-O2", "-c", "main.c")
        work.neverc(f"-flto={lib}", "-O2", "-c", "lib.c")
        work.neverc(plugin, "-r", "main.o", "lib.o", "-o", "both.o")
        work.neverc("-static", "both.o")
        assert work.execute() == "6 42 2"


def test_distributed_backends_fire_the_stages(work):
    plugin = work.plugin("ctx.module_pass(phases.LTO_POST_IMPORT, fn=self.raise_41)", RAISE_41)
    work.neverc("-flto=thin", "-c", *BOTH)
    indexing = work.neverc(plugin, "main.o", "lib.o", "-Wl,--thinlto-index-only")
    assert "this link does not compile 'main.o'" in indexing.stderr
    for name in ("main", "lib"):
        index = f"-fthinlto-index={name}.o.thinlto.bc"
        work.neverc(plugin, "-O2", "-c", index, "-xir", f"{name}.o", "-o", f"{name}.native.o")
    work.neverc("main.native.o", "lib.native.o")
    assert work.execute() == "6 42 2"


def test_the_tasks_end_in_order_after_an_error_of_the_back_end(work):
    methods = """
        def on_task_begin(self, ctx):
            ctx.state = ctx.kind

        def on_task_end(self, ctx):
            note(ctx.kind, ctx.state)
    """
    work.write("bad.c", 'int main(void) { __asm__("wrong"); }')
    work.neverc("-flto", "-c", "bad.c")
    result = work.neverc(probe(work, "pass", methods), "bad.o", status=1)
    assert notes(result) == [("lto", "lto"), ("link", "link")]
