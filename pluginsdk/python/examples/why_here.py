"""Answers "why is this symbol here?": who defined it, what pulled that in, and what keeps it.

neverc -fplugin=why_here.py --why=inflate -Wl,--gc-sections main.o libz.a
"""

from collections.abc import Iterator

from neverc_plugin import Context, Frame, Link, LinkSymbol, Plugin, phases


def story(symbol: LinkSymbol) -> Iterator[str]:
    file = symbol.input
    yield f"{symbol.name} is defined by {file.name if file else 'the linker'}"
    while file and file.extracted_for:
        wanted, file = file.extracted_for, file.extracted_by
        yield f"  extracted because {file.name if file else 'an option'} needs {wanted}"
    for step in symbol.why_live[1:]:
        yield f"  kept by {step.name}"
    if symbol.why_live:
        yield f"  which is a root: {symbol.why_live[-1].root}"
    else:
        yield "  kept because the link discards nothing; try -Wl,--gc-sections"


@Plugin(id="org.neverc.why-here", name="Why is this here?", version="1.0.0")
class WhyHere:
    def register(self, ctx: Context) -> None:
        ctx.option(
            "--why",
            kind="separate",
            value_type="string",
            multiplicity="append",
            help="Explain a symbol",
        )
        ctx.link_pass(phases.LINK_GC, fn=self.ask, enabled_by="--why")
        ctx.observer(phases.LINK_RESOLVE_SYMBOLS, when="after", fn=self.answer, enabled_by="--why")

    def ask(self, frame: Frame, link: Link) -> None:
        for name in dict.fromkeys(frame.option_values("--why")):
            link.explain(name)

    def answer(self, frame: Frame) -> None:
        for name in dict.fromkeys(frame.option_values("--why")):
            namesakes = [symbol for symbol in frame.link.symbols if symbol.name == name]
            for symbol in namesakes:
                print(*story(symbol), sep="\n")
            if not namesakes:
                print(f"{name} is not in the image")
