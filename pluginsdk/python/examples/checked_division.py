"""Makes an integer division by zero stop the program with a message that names the line.

neverc -fplugin=checked_division.py input.c -o program
"""

from __future__ import annotations

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node

# The labels reach the C library whatever the unit itself declares under those names.
HELPER = r"""
int checked_division_print(int, const char *, ...) __asm__("dprintf");
static void checked_division_fail(const char *place) {
  checked_division_print(2, "%s: division by zero\n", place);
  __builtin_abort();
}
"""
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
            frame.declare(HELPER)
        with node.edit() as b:
            b.replace(divisor, b.expression(CHECKED, divisor, str(node.location)))
