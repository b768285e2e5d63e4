"""Reports what takes up the image's memory, by input and by symbol, and can hold it to a budget.

neverc -fplugin=size_report.py --size-html=size.html --size-budget=65536 main.o libapp.a

Firmware has two memories, and variables with initial values take both: `--flash-budget` and
`--ram-budget` limit each.
"""

from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from neverc_plugin import Context, Frame, Link, ObjectFile, Plugin, phases

Sizes = list[tuple[str, int]]

PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ margin: 16px; font: 13px system-ui, sans-serif }}
h1 {{ margin: 0 0 12px; font-size: 18px }}
main {{ position: relative; height: calc(100vh - 72px) }}
div {{ position: absolute; container-type: size; overflow: hidden;
  box-shadow: inset 0 0 0 1px #fff }}
span {{ display: block; padding: 2px 5px; white-space: nowrap; overflow: hidden;
  text-overflow: ellipsis }}
@container (width < 56px) or (height < 20px) {{ span {{ display: none }} }}
main > div > span {{ font-weight: 600 }}
section {{ position: absolute; inset: 21px 3px 3px }}
section div {{ background: #fff7 }}
section div:hover {{ background: #fffc }}
</style>
<h1>{title}</h1>
<main>{boxes}</main></html>
"""


class Box(NamedTuple):
    left: float = 0
    top: float = 0
    width: float = 100
    height: float = 100


def measure(link: Link, with_padding: bool) -> dict[str, Counter[str]]:
    """Each input's bytes by symbol. What no symbol covers goes under its section's name."""
    loaded = {section.name for section in link.image.sections if "alloc" in section.flags}
    inputs: dict[str, Counter[str]] = {}
    for output in link.sections:
        for part in output.parts if output.name in loaded else ():
            sizes = inputs.setdefault(part.input.name if part.input else "[linker]", Counter())
            rest, covered = part.size, 0
            for symbol in part.symbols:
                if symbol.size and symbol.address >= covered:  # An alias counts once.
                    sizes[symbol.demangled_name] += symbol.size
                    rest -= symbol.size
                    covered = symbol.address + symbol.size
            sizes[f"[{output.name}]"] += rest
        if with_padding and output.name in loaded:  # Such as the stack that a script reserves.
            rest = output.size - sum(part.size for part in output.parts)
            inputs.setdefault("[linker]", Counter())[f"[{output.name}]"] += rest
    return {name: +sizes for name, sizes in inputs.items() if +sizes}


def measure_sections(image: ObjectFile) -> dict[str, Counter[str]]:
    """Each section's bytes by symbol, for the linkers that do not tell where they came from."""
    sections: dict[str, Counter[str]] = {}
    for section in image.sections:
        if "alloc" in section.flags and section.size:
            sizes = sections.setdefault(section.name, Counter())
            rest, covered = section.size, section.address
            for symbol in sorted(section.symbols, key=lambda each: each.value):
                if covered <= symbol.value <= section.address + section.size - symbol.size:
                    sizes[symbol.name] += symbol.size
                    rest -= symbol.size
                    covered = symbol.value + symbol.size
            sizes[f"[{section.name}]"] += rest
    return {name: +sizes for name, sizes in sections.items()}


def memories(image: ObjectFile, is_firmware: bool) -> dict[str, int]:
    """The bytes that are stored, and those that are written or copied once the program runs."""
    sizes = {"flash": 0, "RAM": 0}
    for section in image.sections:
        if "alloc" in section.flags:
            is_stored = section.type != "nobits"
            is_variable = "write" in section.flags and section.type == "progbits"
            is_copied = is_firmware and image.load_address(section) != section.address
            sizes["flash"] += section.size * is_stored
            # Thread-local sections are a template, whose copies lie elsewhere.
            is_written = (is_variable or not is_stored) and "tls" not in section.flags
            sizes["RAM"] += section.size * (is_written or (is_copied and is_stored))
    return sizes


def hold_to_budget(frame: Frame, option: str, size: int, unit: str) -> None:
    budget = frame.option_value(option, size)
    if size > budget:
        excess = f"which is {size - budget:,} over the budget of {budget:,}"
        frame.emit_error(f"{frame.output_path}: {size:,} {unit}, {excess}")


def tile(sizes: Sizes, box: Box, aspect: float) -> Iterator[tuple[str, int, Box]]:
    """Cuts the box across its longer side, for two groups of about equal size, and so on."""
    if len(sizes) < 2:
        yield from ((name, size, box) for name, size in sizes)
        return
    total = sum(size for _, size in sizes)
    count, taken = 1, sizes[0][1]
    while count < len(sizes) - 1 and 2 * taken + sizes[count][1] < total:
        count, taken = count + 1, taken + sizes[count][1]
    if box.width * aspect >= box.height:
        first = box._replace(width=box.width * taken / total)
        second = box._replace(left=box.left + first.width, width=box.width - first.width)
    else:
        first = box._replace(height=box.height * taken / total)
        second = box._replace(top=box.top + first.height, height=box.height - first.height)
    yield from tile(sizes[:count], first, aspect)
    yield from tile(sizes[count:], second, aspect)


def element(name: str, size: int, box: Box, inside: str = "", style: str = "") -> str:
    place = "".join(f"{side}:{value:.3f}%;" for side, value in box._asdict().items())
    label = escape(f"{name} {size:,}")
    short = escape(f"{name.rpartition('/')[2]} {size:,}")
    return f'<div style="{place}{style}" title="{label} bytes"><span>{short}</span>{inside}</div>\n'


def treemap(title: str, totals: Sizes, inputs: dict[str, Counter[str]]) -> str:
    boxes = []
    for index, (name, size, box) in enumerate(tile(totals, Box(), aspect=1.7)):
        symbols = tile(inputs[name].most_common(), Box(), aspect=1.7 * box.width / box.height)
        inside = f"<section>{''.join(element(*symbol) for symbol in symbols)}</section>"
        boxes.append(element(name, size, box, inside, f"background:hsl({index * 137} 60% 78%)"))
    return PAGE.format(title=escape(title), boxes="".join(boxes))


@Plugin(id="org.neverc.size-report", name="Size report", version="1.0.0")
class SizeReport:
    def register(self, ctx: Context) -> None:
        ctx.option("--size-rows=", "joined", "uint", "last_wins", help="Rows of each table (10)")
        ctx.option("--size-html=", "joined", "path", "last_wins", help="Write a treemap here")
        ctx.option("--size-budget=", "joined", "uint", "last_wins", help="Fail above this size")
        ctx.option("--flash-budget=", "joined", "uint", "last_wins", help="Limit what is stored")
        ctx.option("--ram-budget=", "joined", "uint", "last_wins", help="Limit what is written")
        self.by_section = ctx.object_format in ("coff", "macho")
        phase = phases.LINK_POST_EMIT if self.by_section else phases.LINK_LAYOUT
        ctx.observer(phase, when="after", fn=self.report)

    def report(self, frame: Frame) -> None:
        is_firmware = frame.target.system == "none" and not self.by_section
        image = frame.link.image
        inputs = measure_sections(image) if self.by_section else measure(frame.link, is_firmware)
        totals = Counter({name: sizes.total() for name, sizes in inputs.items()})
        symbols = Counter(
            {f"{symbol}  {name}": size for name in inputs for symbol, size in inputs[name].items()}
        )
        total = totals.total()
        title = f"{frame.output_path}: {total:,} bytes"
        used = memories(image, is_firmware)
        print(title + f", {used['flash']:,} of flash and {used['RAM']:,} of RAM" * is_firmware)
        rows = frame.option_value("--size-rows=", 10)
        groups = "Section" if self.by_section else "Input"
        for heading, sizes in ((groups, totals), ("Symbol", symbols)) if rows else ():
            print(f"\n{'Bytes':>10} {'Share':>6}  {heading}")
            for name, size in sizes.most_common(rows):
                print(f"{size:>10,} {size / total:>6.1%}  {name}")
        if path := frame.option_value("--size-html="):
            page = treemap(title, totals.most_common(), inputs)
            frame.write_output(path, page.encode(errors="replace"))
        hold_to_budget(frame, "--size-budget=", total, "bytes")
        for memory, size in used.items():
            hold_to_budget(frame, f"--{memory.lower()}-budget=", size, f"bytes of {memory}")
