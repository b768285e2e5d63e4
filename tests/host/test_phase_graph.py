"""Observers, interceptors, providers and editors."""

import json

import pytest

JOB = "phases.DRIVER_EXECUTE_JOB"
ARGUMENTS = "phases.DRIVER_RAW_ARGUMENTS"


def test_roles_run_in_their_documented_order(work):
    register = f"""
        @ctx.observer({ARGUMENTS}, when=("before", "after", "after_commit"))
        def observe(frame):
            assert frame.phase is {ARGUMENTS}
            print(frame.plugin_id[-1], frame.when)

        @ctx.editor({ARGUMENTS})
        def edit(frame):
            print(frame.plugin_id[-1], "edit", frame.when)

        @ctx.interceptor({ARGUMENTS})
        def wrap(frame, proceed):
            print(frame.plugin_id[-1], "enter")
            print(frame.plugin_id[-1], "leave", proceed())
    """
    plugins = [work.plugin(register, name=name) for name in "ab"]
    assert work.neverc(*plugins, "-c", "a.c").stdout.splitlines() == [
        *("a before", "b before", "a enter", "b enter", "a edit during", "b edit during"),
        *("b leave True", "a leave True", "a after", "b after", "a after_commit", "b after_commit"),
    ]


def test_a_continuation_runs_once(work):
    plugin = work.plugin(
        f"ctx.interceptor({JOB}, fn=lambda frame, proceed: proceed() and proceed())"
    )
    error = work.neverc_error(plugin, "-c", "a.c")
    assert "NevercError: CORE.Proceed: a continuation can be called only once" in error
    assert "a.o" not in work.files()


def test_failed_work_is_seen_but_not_committed(work):
    work.write("bad.c", "int x = ;")
    plugin = work.plugin(f"""
        ctx.interceptor({JOB}, fn=lambda frame, proceed: print(proceed()))
        ctx.observer({JOB}, when=("after", "after_commit"), fn=lambda frame: print(frame.when))
    """)
    assert work.neverc(plugin, "-c", "bad.c", status=1).stdout == "False\nafter\n"


def test_two_providers_are_an_error_naming_both(work):
    plugins = [work.plugin(f"ctx.provider({JOB}, fn=lambda frame: None)", name=n) for n in "ab"]
    assert "both 'test.a' and 'test.b' provide it" in work.neverc_error(*plugins, "-c", "a.c")


@pytest.mark.parametrize(
    ("register", "message"),
    [
        (f"ctx.provider({ARGUMENTS}, fn=print)", "lacks the power 'provide'; it allows: observe"),
        ("ctx.interceptor(phases.DRIVER_BUILD_JOBS, fn=print)", "lacks the power 'intercept'"),
        (f"ctx.editor({JOB}, fn=print)", "lacks the power 'edit'"),
        (
            "ctx.observer('neverc.driver.raw_argumnets', fn=print)",
            "did you mean 'neverc.driver.raw",
        ),
        ("ctx.observer(3, fn=print)", "expected a phase from neverc_plugin.phases, got 3"),
        (
            f"ctx.observer({JOB}, when='later', fn=print)",
            "one of 'before', 'after', 'after_commit'",
        ),
        (f"ctx.observer({JOB}, fn=3)", "expected a function that takes (frame), got 3"),
        (f"ctx.interceptor({JOB}, fn=lambda frame: 0)", "it must take (frame, proceed)"),
        (f"ctx.observer({ARGUMENTS}, fn=print, only='x')", "has nothing for 'only' to filter"),
    ],
)
def test_bad_registrations(work, register, message):
    assert message in work.neverc_error(work.plugin(register), "-c", "a.c")


def test_frames_know_their_route(work):
    plugin = work.plugin(f"""
        @ctx.observer({JOB})
        def look(frame):
            print(frame.target_triple, frame.cpu, "+crc" in frame.features, frame.object_format)
    """)
    printed = work.neverc(plugin, "--target=aarch64-linux-gnu", "-mcpu=cortex-a57", "-c", "a.c")
    assert printed.stdout == "aarch64-unknown-linux-gnu cortex-a57 True elf\n"


def test_callbacks_can_be_traced_and_timed(work):
    plugin = work.plugin("ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, f: None)")
    work.write("b.c", "void f(void) {} void g(void) {}")
    flags = ("--trace-phases", "--plugin-time-report", "-ftime-trace", "-ftime-trace-granularity=0")
    lines = work.neverc(plugin, *flags, "-c", "b.c").stderr.splitlines()
    assert lines[:3] == [
        "neverc: trace: register during: hook test.plugin",
        *["neverc: trace: neverc.ir.pass.pre_opt during: editor test.plugin"] * 2,
    ]
    calls = {line.split()[3]: int(line.split()[1]) for line in lines[4:]}
    assert calls == {"register": 1, "neverc.ir.pass.pre_opt": 2}
    events = json.loads(work.read("b.json"))["traceEvents"]
    details = [event["args"]["detail"] for event in events if event["name"] == "test.plugin"]
    assert details == ["neverc.ir.pass.pre_opt"] * 2
