"""What `make package` puts in its archive, after moving it."""

import os
import re
import shlex
import shutil
import signal

import pytest

from tests.build import older_glibc
from tests.build.helpers import HELLO, NATIVE_PLUGIN, one_line, origins_in, python_origins, snapshot
from tests.support import BUILD, NEVERC, ROOT
from tools import package
from tools.elf import needed_libraries

GLIBC = re.compile(r"(lib(c|m|dl|pthread|rt|util)\.so|ld-linux.*\.so)\.\d")


@pytest.fixture(scope="module")
def prefix(module_work):
    package.assemble(BUILD, module_work / "first")
    return (module_work / "first").rename(module_work / "moved 别处")


def test_runs_on_its_own_python_and_writes_nothing(work, prefix):
    before = snapshot(prefix)
    (work / "cc").symlink_to(prefix / "bin/neverc")
    assert python_origins(work, work / "cc") == origins_in(prefix, prefix / "python")
    assert snapshot(prefix) == before


def test_needs_nothing_from_outside_but_glibc(prefix):
    binaries = [prefix / "bin/neverc", *prefix.glob("lib/neverc/*.so*")]
    binaries += prefix.glob("python/lib/python3.12/lib-dynload/*.so")
    needed = needed_libraries(binaries)
    outside = [name for name, path in needed.items() if not path.is_relative_to(prefix)]
    assert [name for name in outside if not GLIBC.fullmatch(name)] == []
    assert "libpython3.12.so.1.0" in needed
    links = [path for path in prefix.rglob("*") if path.is_symlink()]
    assert [link for link in links if not link.resolve(strict=True).is_relative_to(prefix)] == []


def test_no_file_needs_more_than_glibc_2_34(prefix):
    binaries = list(filter(older_glibc.is_elf, prefix.rglob("*")))
    assert {"neverc", "python-bridge.so", "LLVMgold.so"} < {path.name for path in binaries}
    versions = older_glibc.needed_versions(*binaries)
    assert "GLIBC_2.34" in versions
    assert list(filter(older_glibc.is_too_new, versions)) == []


@pytest.mark.campaign
def test_compiles_and_runs_python_on_glibc_2_34(work, prefix):
    neverc = (*older_glibc.loader(), prefix / "bin/neverc")
    modules = [path.name.partition(".")[0] for path in prefix.glob("python/**/lib-dynload/*.so")]
    importer = work.plugin(
        f"""
        import importlib, os
        for name in {modules}:
            importlib.import_module(name)
        print(os.confstr("CS_GNU_LIBC_VERSION"))
        """
    )
    example = prefix / "pluginsdk/python/examples/ollvm"
    build = (f"-fplugin={example}/ollvm_plugin.py", "--ollvm-fla", "-O1", "-flto=thin")
    build += (*older_glibc.link_options(), example / "demo.c")
    assert work.run(*neverc, importer, *build, "-o", "old").stdout == "glibc 2.34\n"
    work.run(prefix / "bin/neverc", *build, "-o", "new")
    assert work.read_bytes("old") == work.read_bytes("new")
    assert work.run(*older_glibc.loader(), "./old").stdout == work.execute("new") != ""


@pytest.mark.campaign
@pytest.mark.parametrize("runtime", ["-fsanitize=address,undefined", "--coverage"])
def test_run_time_libraries_link_with_glibc_2_34(work, prefix, runtime):
    work.write("hello.c", HELLO)
    work.run(prefix / "bin/neverc", *older_glibc.link_options(), runtime, "hello.c")
    assert work.run(*older_glibc.loader(cxx_runtime=True), "./a.out").stdout == "hello\n"


@pytest.mark.campaign
def test_a_plugin_catches_its_exceptions_on_glibc_2_34(work, prefix):
    throwing = 'try { throw "caught"; } catch (const char *text) { puts(text); }'
    work.write("native.cpp", NATIVE_PLUGIN.replace('puts("native plugin ran");', throwing))
    work.run("c++", "-shared", "-fPIC", f"-I{prefix}/include", "native.cpp", "-o", "native.so")
    neverc = (*older_glibc.loader(cxx_runtime=True), prefix / "bin/neverc")
    assert work.run(*neverc, "-fplugin=./native.so", "-c", "-xc", os.devnull).stdout == "caught\n"


@pytest.mark.campaign
def test_the_compilers_own_unwinder_walks_the_stack_on_glibc_2_34(work, prefix):
    """Without libgcc_s, as here, LLVM falls back on the unwinder that is linked into neverc."""
    work.write("crash.c", "#pragma clang __debug parser_crash\n")
    neverc = (*older_glibc.loader(), prefix / "bin/neverc")
    report = work.run(*neverc, "-c", "crash.c", status=-signal.SIGILL).stderr
    frames = re.findall(r"^\d+ +(\S+) +0x", report, re.MULTILINE)
    assert frames.count("neverc") > 10
    assert "libc.so.6" in frames


def test_uses_its_own_headers_and_run_time_libraries(work, prefix):
    work.write("hello.c", HELLO)
    flags = ("-fsanitize=undefined", "-MD", "-Wl,--trace")
    linked = work.run(prefix / "bin/neverc", *flags, "hello.c").stdout
    assert f"{prefix}/lib/clang/22/lib/linux/libclang_rt.ubsan" in linked
    assert "别处/lib/clang/22/include/stddef.h" in work.read("hello.d")
    assert work.execute() == "hello\n"


def test_the_cxx_driver_comes_with_its_page_and_completion(work, prefix):
    work.write("a.cpp", "int main() { delete new int; }")
    work.run(prefix / "bin/neverc++", "a.cpp")
    work.execute()
    assert "neverc++" in (prefix / "share/man/man1/neverc++.1").read_text()
    completion = prefix / "share/bash-completion/completions/neverc++"
    work.run("bash", "-c", 'source "$1" && complete -p neverc++', "-", completion)


def test_holds_licences_examples_and_the_wheel(prefix):
    owners = {path.parent.name for path in prefix.glob("share/licenses/*/copyright")}
    assert owners >= {
        "llvm-22-dev",
        "libglib2.0-dev",
        "libgoogle-perftools-dev",
        "libclang-rt-22-dev",
    }
    assert (prefix / "python/lib/python3.12/LICENSE.txt").is_file()
    examples = [*ROOT.glob("pluginsdk/examples/*"), *ROOT.glob("pluginsdk/python/examples/**/*.py")]
    examples += ROOT.glob("pluginsdk/python/examples/**/*.c")
    assert [path for path in examples if not (prefix / path.relative_to(ROOT)).exists()] == []
    assert (prefix / "share/doc/neverc/docs/install.md").is_file()
    assert len(list(prefix.glob("pluginsdk/neverc_plugin-*.whl"))) == 1


def test_man_page_names_only_real_options(work, prefix):
    page = work.run(
        "groff", "-man", "-Tascii", "-P-cbou", "-ww", prefix / "share/man/man1/neverc.1"
    )
    assert page.stderr == ""
    options = re.findall(r"^ {7}(--?[a-z][\w-]+)", page.stdout, re.MULTILINE)
    assert "-fplugin" in options
    usage = work.neverc("--help").stdout
    assert [option for option in options if option not in usage] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("-fsyntax-o", ["-fsyntax-only"]),
        ("-std=gnu2", ["gnu23", "gnu2x", "gnu2y"]),
        ("--list-ph", ["--list-phases"]),
        ("--new-pl", ["--new-plugin"]),
        ("ma", []),
    ],
)
def test_completion(work, prefix, typed, offered):
    script = """
        source "$1"
        COMP_WORDS=("$2") COMP_LINE="neverc -O2 $3" COMP_POINT=${#COMP_LINE}
        _neverc
        echo "${COMPREPLY[*]}"
    """
    completion = prefix / "share/bash-completion/completions/neverc"
    assert work.run("bash", "-c", script, "-", completion, NEVERC, typed).stdout.split() == offered


def test_sdk_component_builds_a_plugin_through_pkg_config(work):
    install = ("cmake", "--install", BUILD, "--prefix", "/opt/sdk")
    work.run(*install, "--component", "neverc-pluginsdk", env={"DESTDIR": work / "root"})
    sdk = work / "root/opt/sdk"
    assert sorted(path.name for path in sdk.iterdir()) == ["include", "lib", "pluginsdk"]
    assert (sdk / "pluginsdk/python/neverc_plugin/__pycache__/__init__.cpython-312.pyc").is_file()

    search = {"PKG_CONFIG_PATH": sdk / "lib/pkgconfig"}
    flags = shlex.split(work.run("pkg-config", "--cflags", "--libs", "neverc", env=search).stdout)
    work.write("native.c", NATIVE_PLUGIN)
    work.run("cc", "-shared", "-fPIC", *flags, "native.c", "-o", "native.so")
    assert (
        work.neverc("-fplugin=./native.so", "-c", "-xc", os.devnull).stdout == "native plugin ran\n"
    )


def test_install_without_patchelf_says_so_before_copying(work):
    install = (shutil.which("cmake"), "--install", BUILD, "--prefix", work / "prefix")
    message = one_line(work.run(*install, env={"PATH": work.path}, status=1).stderr)
    assert "Installing needs patchelf" in message
    assert not (work / "prefix").exists()
