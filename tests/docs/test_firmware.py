"""The firmware guide's programs, read with LLVM's tools and booted in QEMU."""

import re
import struct
import zlib

import pytest

from tests.docs.pages import fragments, pattern
from tests.docs.shell import PROMPTED, follow
from tests.support import EXAMPLES, NEVERC

PAGE = "docs/guides/firmware.md"
BOOT_CORTEX_M, BUILD_AND_BOOT_RISCV = fragments("docs/guides/firmware.md")
MACHINES = {"cortex-m": ("arm", "mps2-an385"), "riscv": ("riscv32", "sifive_e")}
FLASH = {"cortex-m": 0, "riscv": 0x20400000}
SMALL = ("memcpy", "memset", "__aeabi_memcpy", "__aeabi_memclr", "_init_tls", "_set_tls", "_exit")
ASSUMED = [f"--stack-assume={name}=64" for name in SMALL]
ASSUMED += ["--stack-assume=printf=400", "--stack-assume=puts=100"]
each_board = pytest.mark.parametrize("board", MACHINES)


@pytest.fixture(scope="module")
def guide(module_work):
    follow(PAGE, module_work)
    return module_work


def build(work, board, output, *options, examples=(), main="main.c", **expected):
    plugins = [f"-fplugin={EXAMPLES / name}.py" for name in ("self_check", "intel_hex", *examples)]
    sources = (main, f"{board}/board.c")
    return work.neverc(
        f"--config={board}/options", *sources, *plugins, *options, "-o", output, **expected
    )


def flash_of(work, name, *options):
    work.run("llvm-objcopy-22", *options, "-O", "binary", name, "flash.bin")
    return work.read_bytes("flash.bin")


def symbols_of(work, name):
    rows = map(str.split, work.run("llvm-nm-22", "-U", name).stdout.splitlines())
    return {symbol.partition(".")[0]: int(address, 16) for address, _, symbol in rows}


def boot(work, board, image):
    emulator, machine = MACHINES[board]
    options = ("-M", machine, "-nographic", "-semihosting", "-device", f"loader,{image}")
    return work.run("timeout", "60", f"qemu-system-{emulator}", *options).stderr


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin", "-fno-lto"])
def test_the_flash_holds_the_vectors_the_variables_and_a_checksum_of_both(guide, lto):
    build(guide, "cortex-m", "image.elf", lto)
    build(guide, "cortex-m", "image.hex", lto)
    guide.run("objcopy", "-I", "ihex", "-O", "binary", "image.hex", "hex.bin")
    flash, at = flash_of(guide, "image.elf"), symbols_of(guide, "image.elf")
    assert guide.read_bytes("hex.bin") == flash
    vectors = struct.unpack_from("<16I", flash)
    assert (vectors[0], vectors[1], vectors[15]) == (0x20000400, at["reset"] | 1, at["systick"] | 1)
    ticks_left = at["data_source"] + at["ticks_left"] - at["data_start"]
    assert flash[ticks_left] == 3
    stamp, covered = at["self_check_stamp"], set()
    for offset, size, crc in struct.iter_unpack("<qII", flash[stamp : stamp + 128]):
        assert zlib.crc32(flash[stamp + offset :][:size]) == crc
        covered.update(range(stamp + offset, stamp + offset + size))
    assert {0, 60, at["reset"], flash.index(b"waiting"), ticks_left} <= covered


def test_each_memory_has_its_budget(guide):
    build(guide, "cortex-m", "image.elf")
    listing = guide.run("llvm-size-22", "-A", "image.elf").stdout
    size_of = {name: int(size) for name, size in re.findall(r"(?m)^\.(\w+) +(\d+)", listing)}
    constant = size_of["vectors"] + size_of["text"] + size_of["rodata"]
    ram = size_of["stack"] + size_of["data"] + size_of["bss"] + size_of["tls"]
    sizes = {"flash": constant + size_of["data"], "ram": ram, "size": constant + ram}
    exact = [f"--{name}-budget={size}" for name, size in sizes.items()]
    build(guide, "cortex-m", "over.hex", *exact, examples=["size_report"])
    less = [f"--{name}-budget={size - 1}" for name, size in sizes.items()]
    result = build(guide, "cortex-m", "over.hex", *less, examples=["size_report"], status=1)
    assert result.stderr.count("which is 1 over the budget") == 3
    assert "over.hex" not in guide.files()


def stack_report(work, board, *options, **choices):
    report = build(
        work, board, "image.elf", *ASSUMED, *options, examples=["stack_depth"], **choices
    ).stdout
    *rows, total = re.findall(r"(?m)^ *(\d+)  (\w+)", report)
    return {name: int(depth) for depth, name in rows}, int(total[0])


@pytest.mark.parametrize(
    ("options", "frame"),
    [("-flto", 36), ("-mcpu=cortex-m4 -mfloat-abi=softfp", 108)],
)
def test_handlers_add_to_the_stack(guide, options, frame):
    depths, total = stack_report(guide, "cortex-m", *options.split())
    assert total == depths["reset"] + depths["fault"] + depths["systick"] + 2 * frame


def test_a_handler_that_is_also_called_counts(guide):
    source = """
        [[gnu::noinline]] void poll(void) { char text[200]; __asm__ volatile("" :: "r"(text)); }
        void reset(void) { for (;;) poll(); }
    """
    guide.write("polling.c", source)
    table = '[[gnu::used, gnu::section(".vectors")]] void *const vectors[] = {reset, poll};'
    guide.write("table.c", f"void reset(void), poll(void); {table}")
    command = (
        "--config=cortex-m/options",
        "polling.c",
        "table.c",
        f"-fplugin={EXAMPLES}/stack_depth.py",
    )
    for lto in ("-flto", "-flto=thin"):
        assert "with interrupts, 4" in guide.neverc_error(*command, lto, "--stack-budget=300")
    guide.neverc(*command, "--stack-budget=300", "--stack-level=reset,poll")


@pytest.mark.campaign
@pytest.mark.parametrize("session", [BOOT_CORTEX_M, BUILD_AND_BOOT_RISCV], ids=list(MACHINES))
def test_the_commands_boot_the_boards(guide, session):
    for command, shown in PROMPTED.findall(session):
        script = f"PATH={NEVERC.parent}:$PATH; exec 2>&1; timeout 60 {command}"
        printed = guide.run("bash", "-c", script, env={"EXAMPLES": EXAMPLES}).stdout
        assert pattern(shown).fullmatch(printed), printed


@pytest.mark.campaign
@each_board
@pytest.mark.parametrize("options", ["-O0 -fno-lto", "-O2 -flto=thin -s", "-Oz -g"])
def test_a_changed_initial_value_is_noticed(guide, board, options):
    build(guide, board, "image.hex", *options.split())
    assert boot(guide, board, "file=image.hex") == "image intact, waiting for 3 ticks\ndone\n"
    build(guide, board, "image.elf", *options.replace(" -s", "").split())
    flash, at = bytearray(flash_of(guide, "image.elf")), symbols_of(guide, "image.elf")
    flash[at["data_source"] - FLASH[board] + at["ticks_left"] - at["data_start"]] = 2
    guide.write("changed.bin", bytes(flash))
    printed = boot(guide, board, f"file=changed.bin,addr={FLASH[board]}")
    assert printed == "image changed, waiting for 2 ticks\ndone\n"


@pytest.mark.campaign
@each_board
def test_errno_and_code_that_other_examples_have_changed_survive_interrupts(guide, board):
    uses_errno = """
        static _Thread_local volatile int own = 7;
        strtol("99999999999", NULL, 10);
        printf("%d %d\\n", errno == ERANGE, own++);
    """
    source = guide.read("main.c").replace('puts("done");', uses_errno)
    guide.write("changed.c", f"#include <errno.h>\n#include <stdlib.h>\n{source}")
    examples = ("clear_scratch", "patchable_entries", "register_convention", "ollvm/ollvm_plugin")
    options = ("--ollvm-sub", "--ollvm-fla")
    build(guide, board, "image.hex", *options, examples=examples, main="changed.c")
    assert boot(guide, board, "file=image.hex") == "image intact, waiting for 3 ticks\n1 7\n"


# It paints the stack, lets the timer interrupt its deepest call, and prints how much was used.
MEASURES_ITS_STACK = """
    #include <stdio.h>
    #include <string.h>
    #include <unistd.h>
    extern char data_start[], data_end[], data_source[];
    extern volatile char stack_top[];
    void start_timer(void);
    static volatile int ticks, zero;
    [[gnu::noinline]] void tick(void) { volatile char text[120]; text[zero] = 0; ticks++; }
    [[gnu::noinline]] static void wait(void) {
      volatile char text[500];
      for (text[zero] = ticks = 0; ticks < 3;);
    }
    void start(void) {
      memcpy(data_start, data_source, data_end - data_start);
      for (int depth = 100; depth <= 1024; depth++)
        stack_top[-depth] = 0x55;
      start_timer();
      wait();
      int used = 1024;
      while (stack_top[-used] == 0x55)
        used--;
      printf("%d", used);
      _exit(0);
    }
"""


@pytest.mark.campaign
@each_board
def test_the_stack_figure_bounds_what_the_board_uses(guide, board):
    guide.write("measures.c", MEASURES_ITS_STACK)
    options = {"cortex-m": "--stack-level=fault,systick", "riscv": "--stack-assume=reset=0"}
    _, total = stack_report(guide, board, options[board], main="measures.c")
    assert total - 16 <= int(boot(guide, board, "file=image.elf")) <= total
