"""The builds for packagers, made with the documented CMake commands."""

from tests.build.helpers import (
    HELLO,
    NATIVE_PLUGIN,
    STAGED_PYTHON,
    WITHOUT_PYTHON,
    build_and_install,
    configure,
    origins_in,
    python_origins,
)


def test_without_bundling_the_runtime_is_used_where_it_is(work):
    prefix = work / "prefix"
    configure(
        work,
        f"-DCMAKE_INSTALL_PREFIX={prefix}",
        "-DNEVERC_BUNDLE_PYTHON_RUNTIME=OFF",
        f"-DNEVERC_MANAGED_PYTHON_ROOT={STAGED_PYTHON}",
    )
    build_and_install(work)
    assert not (prefix / "python").exists()
    assert python_origins(work, prefix / "bin/neverc") == origins_in(prefix, STAGED_PYTHON)


def test_without_python_only_native_plugins_load(work):
    prefix = work / "prefix"
    configure(work, f"-DCMAKE_INSTALL_PREFIX={prefix}", *WITHOUT_PYTHON)
    build_and_install(work)
    assert not [*work.path.glob("*/python"), *work.path.glob("*/lib/neverc/*.so")]

    compiler = prefix / "bin/neverc"
    work.write("hello.c", HELLO)
    assert (
        work.run(compiler, work.c_plugin(NATIVE_PLUGIN), "hello.c").stdout == "native plugin ran\n"
    )
    assert work.execute() == "hello\n"
    refusal = work.run(compiler, work.plugin(), "hello.c", status=1).stderr
    assert "NEVERC_ENABLE_PYTHON_PLUGINS" in refusal
