"""Puts the hottest functions next to each other, so that they share pages and cache lines.

Each line of the profile is a count and a function's name, as `sort | uniq -c` prints them.

neverc -fplugin=order_functions.py --order-profile=profile.txt main.c
"""

from collections import Counter

from neverc_plugin import Context, Frame, Link, Plugin, phases


@Plugin(id="org.neverc.order-functions", name="Function ordering", version="1.0.0")
class OrderFunctions:
    def register(self, ctx: Context) -> None:
        ctx.option("--order-profile=", "joined", "path", "last_wins", help="The profile")
        ctx.mode("--order-profile=", self.register_ordering)

    def register_ordering(self, ctx: Context) -> None:
        ctx.editor(phases.DRIVER_RAW_ARGUMENTS, fn=self.separate)
        ctx.link_pass(phases.LINK_LAYOUT, fn=self.order)

    def separate(self, frame: Frame) -> None:
        frame.add_arguments("-ffunction-sections")  # The linker moves whole sections.

    def order(self, frame: Frame, link: Link) -> None:
        path = frame.option_value("--order-profile=")
        counts: Counter[str] = Counter()
        for number, line in enumerate(frame.read_file(path).decode("utf-8-sig").splitlines(), 1):
            match line.strip().split(maxsplit=1):
                case [count, name] if count.isdecimal():
                    counts[name] += int(count)
                case [_, *_]:
                    frame.emit_error(f"{path}:{number}: expected a count and a name")
        link.order([name for name, _ in counts.most_common()])
