"""Makes an integer division by zero stop the program with a message that names the line.

neverc -fplugin=checked_division.py input.c -o program
"""

from __future__ import annotations

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node

# The label reaches the C library whatever the unit itself declares under that name.
HELPER = r"""
int checked_division_print(%s) __asm__("%s");
static void checked_division_fail(const char *message) {
  checked_division_print(%s);
  __builtin_%s();
}
"""
# The parameters, name and arguments of a function that prints the message, by system.
POSIX = ("int, const char *, ...", "dprintf", '2, "%s", message')
PRINTERS = {
    "windows": ("int, const void *, unsigned", "_write", "2, message, __builtin_strlen(message)"),
    "none": ("const char *, ...", "printf", '"%s", message'),
}
CHECKED = "({ __auto_type divisor = $0; if (!divisor) checked_division_fail($1); divisor; })"


@Plugin(id="com.example.checked-division", name="Checked division", version="1.0.0")
class CheckedDivision:
    def register(self, ctx: Context) -> None:
        ctx.ast_editor("BinaryOperator", fn=self.guard)

    def guard(self, frame: Frame, node: Node) -> None:
        if node.operator not in ("/", "%", "/=", "%="):
            return
        divisor = node.right
        if not divisor.type.is_integer or divisor.evaluate():
            return
        if not frame.lookup("checked_division_fail"):
            parameters, name, arguments = PRINTERS.get(frame.target.system, POSIX)
            prefix = frame.find_macro("__USER_LABEL_PREFIX__")
            label = (prefix.body if prefix else "") + name
            stop = "trap" if frame.target.system == "none" else "abort"
            frame.declare(HELPER % (parameters, label, arguments, stop))
        message = f"{node.location}: division by zero\n"
        with node.edit() as b:
            b.replace(divisor, b.expression(CHECKED, divisor, message))
