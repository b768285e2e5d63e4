"""Decrypts what other files can reach before any of them reads it.

A constructor does that for files that know nothing of us. It may run too late, or never, so on ELF
it is also listed in a section, and a function that names another file's variable runs that list.
"""

from __future__ import annotations

import re

from ollvm_cipher import add_helper, free_of_run_time, guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ollvm_pass import Unit

    from neverc_plugin.objects import Frame, IRBuilder, IRFunction, IRVariable

HOSTED = re.compile("linux|windows|mingw|apple|wasi|bsd|fuchsia")
# The linker marks the bounds of a section whose name is an identifier.
LIST = "data_init_array"
BOUNDS = (f"__start_{LIST}", f"__stop_{LIST}")
# The loader calls the resolver of an indirect function before any image's constructors.
RESOLVER = """
    @"{name}.target" = private ifunc void (), ptr @"{name}"
    @"{name}.slot" = private global ptr @"{name}.target"
    @llvm.used = appending global [1 x ptr] [ptr @"{name}.slot"], section "llvm.metadata"
    define internal ptr @"{name}"() nounwind {{ ret ptr null }}
"""


def is_hosted(unit: Unit) -> bool:
    return bool(HOSTED.search(unit.frame.target_triple))


def has_list(unit: Unit) -> bool:
    return unit.frame.object_format == "elf" and is_hosted(unit)


def is_library(unit: Unit) -> bool:
    flags = {flag.contents[1] for flag in unit.module.named_metadata("llvm.module.flags")}
    return "PIC Level" in flags and "PIE Level" not in flags


def add_entry(b: IRBuilder, section: str, function: IRFunction) -> None:
    entry = b.add_variable(".ollvm.early", "ptr", function, "private")
    b.set_section(entry, section)
    b.keep(entry)


def run_at_start_up(unit: Unit, b: IRBuilder, function: IRFunction, is_exposed: bool) -> None:
    b.add_constructor(function, 0)
    if is_exposed and has_list(unit):
        add_entry(b, LIST, function)
    # The constructors of a program's libraries run before any of its own.
    if is_exposed and "linux" in unit.frame.target_triple and not is_library(unit):
        add_entry(b, ".preinit_array", function)


def run_when_loaded(unit: Unit, name: str) -> None:
    """For what a library exports: the program, or another library, may start before it does.

    Linking makes the IR objects so far expire, so this has to come last.
    """
    if not is_library(unit) or "linux-gnu" not in unit.frame.target_triple:
        return
    unit.module.link_ir(RESOLVER.format(name=f"{name}.load"), "as_written")
    resolver, function = unit.module.function(f"{name}.load"), unit.module.function(name)
    assert resolver
    assert function
    with unit.module.edit() as b:
        b.set_linkage(resolver, "private")
        free_of_run_time(b, resolver)
        b.position_at_start(resolver.blocks[0])
        b.call(function)


def warn_of_bare_link(frame: Frame) -> None:
    """Only the files of this command are known to decrypt what they read."""
    options = {each.name for each in frame.compiler_options}
    is_bare = {"-nostdlib", "-nostartfiles"} & options and {"-static", "-static-pie"} & options
    if not is_bare or "-ffreestanding" in options or not HOSTED.search(frame.target_triple):
        return
    compiled = {job.outputs[0].path for job in frame.jobs if job.kind == "compile" and job.outputs}
    linked = [each for job in frame.jobs if job.kind == "link" for each in job.inputs]
    if not compiled.issuperset(linked):
        frame.emit_warning(
            "this program may run no constructors, and then assembly, or a file built without "
            "OLLVM's passes on data, reads encrypted variables as zeros; if it has such a reader, "
            "compile with -ffreestanding"
        )


def declare_bound(unit: Unit, b: IRBuilder, name: str) -> IRVariable:
    """It is null if no file of the image has an entry."""
    bound = b.declare_variable(name, "ptr")
    b.set_linkage(bound, "extern_weak")
    b.set_visibility(bound, "hidden")
    return bound


def run_list_first(unit: Unit, b: IRBuilder, readers: Iterable[IRFunction]) -> None:
    first, end = (declare_bound(unit, b, name) for name in BOUNDS)
    flag = b.add_variable(".ollvm.ready", "i8", linkage="private")
    runner = add_helper(unit, b, ".ollvm.start.all", "void ()")
    (entry,) = runner.blocks
    test, step, done = b.add_block(), b.add_block(), b.add_block()
    b.br(test)

    b.position_at_end(test)
    place = b.phi("ptr", [(first, entry)])
    b.cond_br(b.icmp("eq", place, end), done, step)

    b.position_at_end(step)
    b.call_indirect("void ()", b.load("ptr", place))
    b.add_incoming(place, b.gep("ptr", place, 1), step)
    b.br(test)

    b.position_at_end(done)
    b.fence("release")
    b.store(b.constant("i8", 1), flag, "volatile")
    b.ret()
    for reader in readers:
        guard(unit, b, reader, flag, runner)
    unit.adopt(runner)
