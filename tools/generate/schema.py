"""Reads the phase schema, and writes its C forms."""

from __future__ import annotations

import json
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from .model import NOTICE, Abi, DeclarationError

ROLE_OF_POWER = {
    "edit": "ROLE_EDITOR",
    "steer": "ROLE_EDITOR",
    "intercept": "ROLE_INTERCEPTOR",
    "provide": "ROLE_PROVIDER",
}

# What a job must be doing for a phase to fire. docs/extending.md describes each.
PREPROCESSING_STEPS = ("driver", "preprocess")
STEPS = (
    *PREPROCESSING_STEPS,
    *("parse", "optimize", "codegen", "parse_assembly", "emit", "print", "encode", "object"),
    *("lto", "link", "request"),
)
IN_LTO = ("never", "also", "deferred", "only")


@dataclass
class Phase:
    short_name: str
    group: str
    step: str
    summary: str
    fires: str
    # The members of Frame that work here. One that no phase lists works at every phase.
    frame: list[str]
    powers: list[str] = field(default_factory=list)
    subgroup: str = ""
    in_lto: str = "never"
    usage: str = ""
    limits: str = ""
    only: str = ""
    check_only: str = ""
    only_symbols: bool = False

    def __post_init__(self) -> None:
        for value, known in (self.step, STEPS), (self.in_lto, IN_LTO):
            if value not in known:
                raise ValueError(f"'{value}' is none of {', '.join(known)}")

    @property
    def name(self) -> str:
        return f"neverc.{self.short_name}"

    @property
    def constant(self) -> str:
        return self.short_name.upper().replace(".", "_")

    @property
    def groups(self) -> list[str]:
        return [self.group, f"{self.group}_{self.subgroup}"] if self.subgroup else [self.group]

    @property
    def after_preprocessing(self) -> bool:
        return self.step not in PREPROCESSING_STEPS


def read_schema(folder: Path) -> list[Phase]:
    """A file's top-level keys are defaults for its phases, whose `frame` adds to the file's."""
    files = [tomllib.loads(path.read_text()) for path in sorted(folder.glob("*.toml"))]
    phases = []
    for file in sorted(files, key=lambda file: file["order"]):
        del file["order"]
        entries = {name: entry for name, entry in file.items() if isinstance(entry, dict)}
        defaults = {key: value for key, value in file.items() if key not in entries}
        for name, entry in entries.items():
            frame = [*entry.get("frame", []), *defaults.get("frame", [])]
            try:
                phases.append(Phase(name, **{**defaults, **entry, "frame": frame}))
            except (TypeError, ValueError) as error:
                raise DeclarationError(f"phase {name}: {error}") from None
    return phases


def check_frames(abi: Abi, phases: list[Phase]) -> None:
    frame = next(handle for handle in abi.handles if handle.python_class == "Frame")
    members = {slot.python_name for slot in abi.members_of(frame)}
    members |= {convenience.name for convenience in abi.conveniences_of(frame)}
    for phase in phases:
        if unknown := sorted(set(phase.frame) - members):
            raise DeclarationError(f"phase {phase.short_name}: Frame has no '{unknown[0]}'")


def c_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text else "NULL"


def public_header(phases: list[Phase]) -> str:
    lines = [f"// {NOTICE}", "#ifndef NEVERC_PHASES_H", "#define NEVERC_PHASES_H", ""]
    for phase in phases:
        lines += [f"/// {phase.summary}", f'#define NEVERC_PHASE_{phase.constant} "{phase.name}"']
    return "\n".join([*lines, "", "#endif", ""])


def c_enum(name: str, constants: list[str]) -> list[str]:
    return [f"typedef enum {name} {{", *(f"  {each}," for each in constants), f"}} {name};", ""]


def phase_ids(phases: list[Phase]) -> str:
    groups = dict.fromkeys(group for phase in phases for group in phase.groups)
    bits = [f"GROUP_{group.upper()} = 1 << {bit}" for bit, group in enumerate(groups)]
    lines = [f"// {NOTICE}", "#pragma once", ""]
    lines += c_enum("phase_id", [*(f"PHASE_{phase.constant}" for phase in phases), "PHASE_COUNT"])
    lines += c_enum("phase_group", bits)
    lines += c_enum("phase_step", [f"STEP_{step.upper()}" for step in STEPS])
    lines += c_enum("phase_in_lto", [f"IN_LTO_{part.upper()}" for part in IN_LTO])
    for member in dict.fromkeys(member for phase in phases for member in phase.frame):
        holders = ", ".join(f"PHASE_{phase.constant}" for phase in phases if member in phase.frame)
        lines.append(f"#define PHASES_WITH_{member.upper()} {holders}")
    return "\n".join([*lines, ""])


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
            json.dumps(phase.only_symbols),
            " | ".join(f"GROUP_{group.upper()}" for group in phase.groups),
            f"STEP_{phase.step.upper()}",
            f"IN_LTO_{phase.in_lto.upper()}",
            json.dumps(phase.after_preprocessing),
        )
        lines.append(f"  {{{', '.join(fields)}}},")
    return "\n".join([*lines, "  {}};", ""])
