"""Generates the functions that convert an enum to and from the names of its constants.

enum [[derive(to_string, from_string)]] color { RED, GREEN };

const char *color_to_string(enum color value);            null if no constant has the value
_Bool color_from_string(const char *name, enum color *value);

neverc -fplugin=derive.py program.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node

FUNCTION = "__attribute__((unused)) static inline"


def to_string(enum: Node, name: str, spelling: str) -> str:
    # Of the constants that share a value, the first gives the name.
    names = {each.value: each.name for each in reversed(list(enum.enumerators))}
    cases = "".join(f'  case {each}: return "{each}";\n' for each in names.values())
    head = f"{FUNCTION} const char *{name}_to_string({spelling} value_)"
    return f"{head} {{\n  switch (value_) {{\n{cases}  }}\n  return 0;\n}}\n"


def from_string(enum: Node, name: str, spelling: str) -> str:
    tests = "".join(
        f'  if (!__builtin_strcmp(name_, "{each.name}")) {{ *value_ = {each.name}; return 1; }}\n'
        for each in enum.enumerators
    )
    head = f"{FUNCTION} _Bool {name}_from_string(const char *name_, {spelling} *value_)"
    return f"{head} {{\n{tests}  return 0;\n}}\n"


GENERATORS = {"to_string": to_string, "from_string": from_string}


@Plugin(id="org.neverc.derive", name="Derive", version="1.0.0")
class Derive:
    def register(self, ctx: Context) -> None:
        ctx.attribute("derive", fn=self.derive)

    def derive(self, frame: Frame, text: str) -> str | None:
        enum = frame.expansion.target
        wanted = frame.split_arguments(text)
        if not wanted or not set(wanted) <= set(GENERATORS):
            problem = f"derive takes {' and '.join(GENERATORS)}, not '{text}'"
        elif not enum or enum.kind != "EnumDecl" or not enum.is_definition:
            problem = "derive belongs between 'enum' and the name in an enum's definition"
        elif enum.ancestor("FunctionDecl"):
            problem = "derive needs an enum outside any function"
        elif not (name := enum.name or enum.typedef_name):
            problem = "derive needs an enum with a name or a typedef"
        else:
            spelling = f"enum {name}" if enum.name else name
            return "\n".join(GENERATORS[each](enum, name, spelling) for each in wanted)
        frame.emit_error(problem, at=frame.expansion)
        return None
