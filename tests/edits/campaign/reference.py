"""Joins the dumped IR of each case into one module that claims nothing about its code."""

import re

from tests.edits.campaign.cases import case_number

FLAGS = "nuw nsw nusw exact disjoint nneg samesign inbounds tail fastcc coldcc"
SYMBOL_MARKS = "dso_local hidden unnamed_addr local_unnamed_addr"
# The run-time library takes whole words only, so both sides can do without extensions.
ATTRIBUTES = """
    noundef nonnull noalias readonly writeonly readnone returned nofree writable signext zeroext
    dead_on_unwind dead_on_return immarg
"""
ANNOTATION = re.compile(
    "|".join(
        (
            rf" (?:{'|'.join(f'{FLAGS} {SYMBOL_MARKS} {ATTRIBUTES}'.split())})(?=[ ,)]|$)",
            r" (?:range|captures|dereferenceable|dereferenceable_or_null)\([^()]*\)",
            r" initializes\((?:\([^()]*\)(?:, )?)+\)",
            r"(?<!,) align \d+",
            r",? ![\w.]+ !\d+",
            r" #\d+",
            r"^.*call .*@llvm\.(?:lifetime|assume|experimental\.noalias).*$",
        )
    ),
    re.MULTILINE,
)
ACCESS_ALIGNMENT = re.compile(r"^(.* (?:load|store) .*), align \d+", re.MULTILINE)
ENTITY = re.compile(r"^(?:define .*\n(?:.*\n)*?\}|declare .*|@.*)$", re.MULTILINE)
SYMBOL = re.compile(r"@([\w.]+)")
IS_LOCAL = re.compile(r"(?:define|@\S+ =) (?:internal|private) ")
IS_DECLARATION = re.compile(r"declare |@\S+ = (?:external|extern_weak) ")


def strip(entity):
    text = ACCESS_ALIGNMENT.sub(r"\1, align 1", ANNOTATION.sub("", entity))
    return text.replace(" constant ", " global ", 1) if text.startswith("@") else text


def entities_of(module):
    """The text of each function, variable and alias, by name. An imported copy is left out."""
    found = (each for each in ENTITY.findall(module) if " available_externally " not in each)
    return {SYMBOL.search(each)[1]: each for each in found}


def part_of(case, entities, unit):
    """A case's share of a module, and the declarations. Its local names are made unique."""
    own = {name: text for name, text in entities.items() if case_number(name) == case.number}
    local = {name for name, text in own.items() if IS_LOCAL.match(text)}

    def rename(symbol):
        return f"{symbol[0]}.{unit}" if symbol[1] in local else symbol[0]

    yield from (SYMBOL.sub(rename, text) for text in own.values())
    used = {name for text in own.values() for name in SYMBOL.findall(text)}
    yield from (entities[name] for name in sorted(used - own.keys()) if name in entities)


def stripped_program(cases, dumps):
    """Takes each case from the dumps made right after its edits, and else from the unedited."""

    def read(label):
        paths = sorted(dumps.glob(f"{label}.*.ll"))
        return {path.name.split(".")[1]: entities_of(path.read_text()) for path in paths}

    unedited = read("unedited")
    program = {}
    for case in cases:
        for unit, entities in (unedited | read(case.name(""))).items():
            for text in part_of(case, entities, unit):
                name = SYMBOL.search(text)[1]
                if name not in program or not IS_DECLARATION.match(text):
                    program[name] = text
    return "".join(f"{strip(text)}\n" for text in program.values())
