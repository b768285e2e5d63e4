"""Reads the phase schema, and writes its C forms."""

from __future__ import annotations

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path

from .model import NOTICE, DeclarationError

ROLE_OF_POWER = {
    "edit": "ROLE_EDITOR",
    "steer": "ROLE_EDITOR",
    "intercept": "ROLE_INTERCEPTOR",
    "provide": "ROLE_PROVIDER",
}


@dataclass
class Phase:
    short_name: str
    summary: str
    fires: str
    frame: str
    powers: list[str]
    limits: str = ""
    only: str = ""
    check_only: str = ""

    @property
    def name(self) -> str:
        return f"neverc.{self.short_name}"

    @property
    def prefix(self) -> str:
        return self.short_name.partition(".")[0]

    @property
    def constant(self) -> str:
        return self.short_name.upper().replace(".", "_")


def read_schema(folder: Path) -> list[Phase]:
    files = [tomllib.loads(path.read_text()) for path in sorted(folder.glob("*.toml"))]
    phases = []
    for entries in sorted(files, key=lambda entries: entries["order"]):
        del entries["order"]
        for name, entry in entries.items():
            try:
                phases.append(Phase(name, **{"powers": [], **entry}))
            except TypeError as error:
                raise DeclarationError(f"phase {name}: {error}") from None
    return phases


def c_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text else "NULL"


def public_header(phases: list[Phase]) -> str:
    lines = [f"// {NOTICE}", "#ifndef NEVERC_PHASES_H", "#define NEVERC_PHASES_H", ""]
    for phase in phases:
        lines += [f"/// {phase.summary}", f'#define NEVERC_PHASE_{phase.constant} "{phase.name}"']
    return "\n".join([*lines, "", "#endif", ""])


def phase_ids(phases: list[Phase]) -> str:
    lines = [f"// {NOTICE}", "#pragma once", "", "typedef enum phase_id {"]
    lines += [f"  PHASE_{phase.constant}," for phase in phases]
    return "\n".join([*lines, "  PHASE_COUNT", "} phase_id;", ""])


def phase_table(phases: list[Phase]) -> str:
    lines = [f"// {NOTICE}", '#include "host/phases.h"', ""]
    checks = sorted({phase.check_only for phase in phases if phase.check_only})
    lines += [f"NevercStatus {check}(const char *name);" for check in checks]
    lines += ["", "const phase_info phase_infos[] = {"]
    for phase in phases:
        roles = ["ROLE_OBSERVER", *(ROLE_OF_POWER[power] for power in phase.powers)]
        fields = (
            c_string(phase.name),
            c_string(phase.summary),
            " | ".join(f"1U << {role}" for role in roles),
            c_string(" ".join(["observe", *phase.powers])),
            c_string(phase.only),
            phase.check_only or "NULL",
        )
        lines.append(f"  {{{', '.join(fields)}}},")
    return "\n".join([*lines, "  {}};", ""])
