"""A few new words for C, one in each role.

constants(RED, GREEN, BLUE)             declares the constants and their RED_NAME strings
unless (ready) ...                      if (!(ready)) ...
repeat (3) ...                          runs the statement three times
among(c, 'a', 'e', 'i')                 whether c, evaluated once, is one of the others
vector(float, 4) v;                     a SIMD vector
forever ...                             for (;;) ...

neverc -fplugin=keywords.py program.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame


def constants(frame: Frame, text: str) -> str:
    names = frame.split_arguments(text)
    strings = (f"static const char {name}_NAME[] = {frame.string_literal(name)};" for name in names)
    return f"enum {{ {text} }};" + "".join(f"[[maybe_unused]] {each}" for each in strings)


def repeat(frame: Frame, count: str) -> str:
    return f"for (long long turns_left_ = ({count}); turns_left_ > 0; turns_left_--)"


def among(frame: Frame, text: str) -> str:
    parts = frame.split_arguments(text)
    if len(parts) < 2:
        frame.emit_error("among needs a value and its candidates", at=frame.expansion)
        return "0"
    tests = " || ".join(f"sought_ == ({candidate})" for candidate in parts[1:])
    return f"__extension__ ({{ __auto_type sought_ = ({parts[0]}); {tests}; }})"


def vector(frame: Frame, text: str) -> str:
    parts = frame.split_arguments(text)
    if len(parts) != 2:
        frame.emit_error("vector needs an element type and a length", at=frame.expansion)
        return "int"
    element, length = parts
    return f"{element} __attribute__((vector_size(sizeof({element}) * ({length}))))"


@Plugin(id="org.neverc.keywords", name="Keywords", version="1.0.0")
class Keywords:
    def register(self, ctx: Context) -> None:
        ctx.keyword("constants", role="declaration", fn=constants)
        ctx.keyword("unless", role="statement", fn=lambda frame, text: f"if (!({text}))")
        ctx.keyword("repeat", role="statement", fn=repeat)
        ctx.keyword("among", role="expression", fn=among)
        ctx.keyword("vector", role="type_name", fn=vector)
        ctx.keyword("forever", role="keyword", fn=lambda frame: "for (;;)")
