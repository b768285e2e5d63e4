"""The headers, and all that is generated from them, agree."""

import json
import sys

import pytest

from tests.support import BUILD, CLANG, ROOT

SDK = BUILD / "pluginsdk/python"
HEADERS = sorted(path.relative_to(BUILD / "include") for path in BUILD.glob("include/**/*.h"))

LAYOUTS = """
    import ctypes, json
    from neverc_plugin import abi
    facts = {}
    for name in dir(abi):
        value = getattr(abi, name)
        if isinstance(value, int):
            facts[name] = value
        elif isinstance(value, type) and issubclass(value, ctypes.Structure):
            facts[f"sizeof({name})"] = ctypes.sizeof(value)
            facts[f"_Alignof({name})"] = ctypes.alignment(value)
            for field, _ in value._fields_:
                facts[f"offsetof({name}, {field})"] = getattr(value, field).offset
                facts[f"sizeof((({name} *)0)->{field})"] = getattr(value, field).size
    print(json.dumps(facts))
"""


def python(work, source):
    work.write("script.py", source)
    return work.run(sys.executable, "script.py", env={"PYTHONPATH": SDK}).stdout


def test_the_checked_in_files_are_current():
    def package(root):
        paths = (root / "neverc_plugin").rglob("*.py*")
        return {p.relative_to(root): p.read_text() for p in paths if p.suffix != ".pyc"}

    built, checked_in = package(SDK), package(ROOT / "pluginsdk/python")
    stale = [str(name) for name in built if built[name] != checked_in.get(name)]
    assert not stale, "run `make generate`"


def test_nothing_in_the_lock_has_moved():
    locked = (ROOT / "pluginsdk/abi.lock").read_text().splitlines()[1:]
    assert locked
    assert set(locked) - set((BUILD / "generated/abi_facts.txt").read_text().splitlines()) == set()


def test_ctypes_and_c_agree_on_every_layout_and_constant(work):
    facts = json.loads(python(work, LAYOUTS))
    assert facts["sizeof(NevercHandle)"] == 16
    lines = [f'#include "{header}"' for header in HEADERS]
    lines += [f'_Static_assert({fact} == {value}, "");' for fact, value in facts.items()]
    work.write("layouts.c", "\n".join(lines))
    work.run("gcc", "-fsyntax-only", f"-I{BUILD / 'include'}", "layouts.c")


@pytest.mark.parametrize("compiler", ["gcc", CLANG])
@pytest.mark.parametrize(("language", "standard"), [("c", "c11"), ("c++", "c++11")])
def test_each_header_compiles_alone(work, compiler, language, standard):
    sources = [
        work.write(f"{index}.c", f'#include "{header}"\ntypedef int not_empty;\n')
        for index, header in enumerate(HEADERS)
    ]
    strict = ("-Wall", "-Wextra", "-Werror", "-pedantic", f"-std={standard}", "-x", language)
    work.run(compiler, "-fsyntax-only", *strict, f"-I{BUILD / 'include'}", *sources)


def test_the_sdk_imports_in_an_ordinary_python(work):
    printed = python(
        work,
        """
        import sys
        before = set(sys.modules)
        from neverc_plugin import Plugin, phases
        print(sorted({"ctypes", "typing", "re", "enum", "dataclasses"} & set(sys.modules) - before))
        from neverc_plugin import Frame, NevercError, abi, domains, ffi
        from neverc_plugin.domains import driver
        assert driver.RAW_ARGUMENTS is phases.DRIVER_RAW_ARGUMENTS
        assert "NevercIRCoreAPI" not in vars(abi) and abi.NevercIRCoreAPI is abi.NevercIRCoreAPI
        print(Frame.__name__, hasattr(sys.modules["neverc_plugin"], "Fraem"))
        print(*(each.name for each in phases.ALL_PHASES))
        print(*(each.name for each in domains.ALL_INTERFACES))
        """,
    )
    heavy, classes, phases, interfaces = printed.splitlines()
    assert (heavy, classes) == ("[]", "Frame False")
    for option, names in (("--list-phases", phases), ("--list-interfaces", interfaces)):
        assert [
            line.split()[0] for line in work.neverc(option).stdout.splitlines()
        ] == names.split()
