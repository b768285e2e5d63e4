"""Where and how one seed compiles."""

import random
from dataclasses import dataclass

EARLY_POINTS = ("ir.pass.pre_opt", "ir.pass.pipeline_start")
LOOP_POINTS = ("ir.pass.late_loop", "ir.pass.loop_end")
FUNCTION_POINTS = tuple(
    f"ir.pass.{name}"
    for name in ("peephole", "scalar_late", "cgscc_late", "vectorizer_start", "vectorizer_end")
)
LATE_MODULE_POINTS = tuple(
    f"ir.pass.{name}"
    for name in (
        "early_simplification",
        "optimizer_early",
        "optimizer_last",
        "post_opt",
        "pre_codegen",
    )
)
LTO_POINTS = ("lto.pre_opt", "lto.post_internalize", "lto.post_import", "lto.post_opt")
POINTS = EARLY_POINTS + LOOP_POINTS + FUNCTION_POINTS + LATE_MODULE_POINTS + LTO_POINTS

NO_LTO, FULL_LTO, THIN_LTO = "-fno-lto", "-flto=full", "-flto=thin"


@dataclass(frozen=True)
class Setting:
    point: str
    level: str
    lto: str
    in_link: bool
    keeps_open: bool

    def __str__(self):
        place = " in the link" if self.in_link else ""
        symbols = ", symbols kept open" if self.keeps_open else ""
        return f"{self.point}{place}, {self.level} {self.lto}{symbols}"

    @property
    def is_early(self):
        return self.point in EARLY_POINTS

    @property
    def may_refuse(self):
        return not self.is_early and not self.keeps_open

    @property
    def unit(self):
        """What one callback is given."""
        if self.point in LOOP_POINTS:
            return "loop"
        return "function" if self.point in FUNCTION_POINTS else "module"

    @property
    def edits_whole_module(self):
        """An imported copy of a function has to get the very same edit as its original."""
        has_copies = (self.point, self.lto) == ("lto.post_import", THIN_LTO)
        return self.unit == "module" and not has_copies


def setting_of(seed, may_keep_open=True):
    """Consecutive seeds go through the points, and each lap gives a point its next LTO mode."""
    chance = random.Random(f"setting {seed}")
    lap, index = divmod(seed, len(POINTS))
    point = POINTS[index]
    modes = (FULL_LTO, THIN_LTO) if point in LTO_POINTS else (NO_LTO, FULL_LTO, THIN_LTO)
    lto = modes[(lap + index) % len(modes)]
    level = chance.choice(("-O1", "-O2", "-O3"))
    keeps_open = chance.random() < 0.3 and may_keep_open
    in_link = (
        point in LTO_POINTS
        or (point == "ir.pass.pre_codegen" and lto != NO_LTO)
        or (point == "ir.pass.peephole" and lto == FULL_LTO and chance.random() < 0.5)
    )
    return Setting(point, level, lto, in_link, keeps_open)
