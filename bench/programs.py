"""Programs of any size, for the rows that look for work that grows faster than its input."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Bench, Row, Work, at_most

GROWTH = 10
TENTH = "a tenth of the input"

HEADER = "#include <stdlib.h>\nextern int total;\n"
INCLUDE = '#include "common.h"\n'
FUNCTION = """struct record# { char tag; long value; char flag; };
static int helper#(struct record# *r, int x) { return r->value / x + #; }
int function#(int x) {
  struct record# *r = calloc(1, sizeof *r);
  int result = helper#(r, x);
  free(r);
  return result;
}
"""
CALL = "; if (total > #) total += function#(x) / x"


def repeated(template: str, count: int) -> str:
    """Each `#` stands for the number of the copy."""
    return "\n".join(template.replace("#", str(number + 1)) for number in range(count))


@dataclass
class Program:
    """Very many declarations, one huge function, and small files.

    The function is `x = x`, then the copies of `code`, then `;`.
    """

    declaration: str = FUNCTION
    code: str = CALL
    size: int = 100
    small_files: int = 0
    # A line of the file lines.txt, for a plugin that reads one.
    line: str = ""

    def work(self, bench: Bench, scale: int, *command: str | Path) -> Work:
        size = scale * self.size
        main = f"int main(int x, char **words) {{\nx = x {repeated(self.code, size)};\n}}\n"
        texts = [f"int total;\n{repeated(self.declaration, size)}{main}"]
        for number in range(scale * self.small_files):
            texts.append(f"int small{number}(int x) {{ return x + total; }}\n")
        folder = Path(tempfile.mkdtemp(dir=bench.scratch))
        (folder / "common.h").write_text(HEADER)
        (folder / "lines.txt").write_text(repeated(self.line, size))
        sources = [folder / f"part{number}.c" for number in range(len(texts))]
        for source, text in zip(sources, texts, strict=True):
            source.write_text(INCLUDE + text)
        return Work([[*command, "-w", *sources]], folder)

    def growth(self, bench: Bench, title: str, *command: str | Path) -> Row:
        large, small = self.work(bench, GROWTH, *command), self.work(bench, 1, *command)
        # The bound allows for the large input no longer fitting the processor's caches.
        return Row(title, large, TENTH, small, at_most(15), is_coarse=True)
